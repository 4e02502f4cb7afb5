#include "rows/remove/span.h"

#include "rows/remove/rowid_runs.h"

/* A few rows in a gap of the span may have any number of referrers, so a small span has no gaps. */
enum { FEWEST_ROWS_WITH_GAPS = 256, WIDEST_SPAN_A_ROW = 3 };

static RowidList selected_rowids(const SelectedTable *table) {
  return (RowidList){&table->held, table->order.at, table->order.count};
}

static bool span_serves(RowSelection *selection, const TableLink *link) {
  if (!link->foreign_key || !link_ends_at_rowid(link)) return false;
  if (link->from.at[0]->affinity != PREFERS_NUMBER) return false;
  if (!link->child->is_read || link->child->table->without_rowid) return false;
  RowidList parents = selected_rowids(selected_table(selection, link->parent));
  uint64_t width = (uint64_t)rowid_at(parents, parents.count - 1) - (uint64_t)rowid_at(parents, 0);
  return width / (parents.count < FEWEST_ROWS_WITH_GAPS ? 1 : WIDEST_SPAN_A_ROW) <
         (uint64_t)parents.count;
}

/* The children that point into the span from ?1 to ?2, and whose rowids pass TEST. */
static void write_span_children(sqlite3_str *sql, const TableLink *link, const char *schema,
                                const char *test) {
  const TableColumn *from = link->from.at[0];
  const char *rowid = link->child->table->identity.at[0]->name;
  sqlite3_str_appendf(sql, "SELECT c.\"%w\", c.\"%w\"", rowid, from->name);
  query_table(sql, " FROM ", schema, link->child->table, "c");
  sqlite3_str_appendf(sql, " WHERE %sc.\"%w\" %s AND c.\"%w\" BETWEEN +?1 AND +?2",
                      from->leads_index ? "+" : "", rowid, test, from->name);
}

/* ?3 to ?4 is a run of selected children. They are passed over, and a scan does not read them. */
static void write_span_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  if (link->from.at[0]->leads_index) {
    write_span_children(sql, link, schema, "NOT BETWEEN ?3 AND ?4");
  } else {
    write_span_children(sql, link, schema, "< +?3");
    sqlite3_str_appendall(sql, " UNION ALL ");
    write_span_children(sql, link, schema, "> +?4");
  }
}

static void bind_longest_run(sqlite3_stmt *stmt, RowidList list) {
  i64 lowest = 1, highest = 0;
  for (int first = 0, end, longest = 0; first < list.count; first = end) {
    end = rowid_run_end(list, first);
    if (end - first <= longest) continue;
    longest = end - first;
    lowest = rowid_at(list, first);
    highest = rowid_at(list, end - 1);
  }
  sqlite3_bind_int64(stmt, 3, lowest);
  sqlite3_bind_int64(stmt, 4, highest);
}

/* A key such as 1.5 is read as 1, which at worst makes the caller search properly. */
static int column_is_selected(SelectedTable *table, sqlite3_stmt *stmt, int column, bool *is) {
  Value rowid = value_integer(sqlite3_column_int64(stmt, column));
  return selection_has_row(table, &rowid, is);
}

int span_is_clear(RowSelection *selection, const TableLink *link, bool *is_clear) {
  *is_clear = span_serves(selection, link);
  if (!*is_clear) return SQLITE_OK;
  SelectedTable *child = selected_table(selection, link->child);
  SelectedTable *parent = selected_table(selection, link->parent);
  RowidList parents = selected_rowids(parent);
  sqlite3_stmt *stmt;
  TRY(query_open(selection->source, NULL, write_span_query, link, NULL, &stmt));
  sqlite3_bind_int64(stmt, 1, rowid_at(parents, 0));
  sqlite3_bind_int64(stmt, 2, rowid_at(parents, parents.count - 1));
  bind_longest_run(stmt, selected_rowids(child));
  int rc = SQLITE_OK;
  while (*is_clear && statement_next(selection->source->connection, stmt, &rc)) {
    bool goes = false, points_in = false;
    rc = column_is_selected(child, stmt, 0, &goes);
    if (rc == SQLITE_OK && !goes) rc = column_is_selected(parent, stmt, 1, &points_in);
    *is_clear = !points_in;
  }
  return statement_close(stmt, rc);
}
