#include "rows/write/repoint.h"

#include "rows/rules/labels.h"
#include "rows/write/collision.h"
#include "rows/write/insert.h"

/*
** UPDATE has no DO NOTHING, and OR ABORT would override the OR IGNORE of statements in triggers. So
** OR ABORT is used only where the table's own ON CONFLICT clause could come into play.
*/
static bool repointing_may_collide(const WrittenLink *link) {
  for (const UniqueIndex *unique = link->child->table->uniques; unique; unique = unique->next) {
    if (unique_hides_columns(unique)) return true;
    for (int i = 0; i < link->from.count; i++) {
      if (link->takes_stand_in[i] &&
          column_position(&unique->columns, link->from.at[i]->column) >= 0)
        return true;
    }
  }
  return false;
}

static void write_repointing(sqlite3_str *sql, const void *owner, const char *schema) {
  const WrittenLink *link = owner;
  const Table *table = link->child->table;
  sqlite3_str_appendf(sql, "UPDATE %s\"%w\".\"%w\"",
                      repointing_may_collide(link) ? "OR ABORT " : "", schema, table->name);
  const char *before = " SET ";
  for (int i = 0; i < link->from.count; i++) {
    const TableColumn *column = link->from.at[i]->column;
    if (!link->takes_stand_in[i]) continue;
    sqlite3_str_appendf(sql, "%s\"%w\" = copyext_call(?2, %d)", before, column->name,
                        column->number);
    before = ", ";
  }
  for (int i = 0; i < table->identity.count; i++) {
    const TableColumn *column = table->identity.at[i];
    sqlite3_str_appendf(sql, " %s \"%w\" = copyext_call(?2, %d)", i > 0 ? "AND" : "WHERE",
                        column->name, column->number);
    if (table->identity.collations)
      sqlite3_str_appendf(sql, " COLLATE \"%w\"", table->identity.collations[i]);
  }
}

static void replace_stand_ins(const WrittenLink *link, int row) {
  const WrittenTable *table = link->child;
  assert(link->targets[row] >= 0 && link->parent->is_placed[link->targets[row]]);
  for (int i = 0; i < link->from.count; i++) {
    const WrittenColumn *from = link->from.at[i], *to = link->to.at[i];
    if (!link->takes_stand_in[i] || column_is_given(table, row, from)) continue;
    *new_value(table, row, from) = to->changes ? *new_value(link->parent, link->targets[row], to)
                                               : *original_value(table, row, from);
  }
}

static int repoint_row(RowWriter *writer, const WrittenLink *link, int row) {
  replace_stand_ins(link, row);
  CopyFeed feed = copy_feed_of(link->child, &row, 1);
  sqlite3_stmt *stmt;
  int rc = query_open(writer->database, write_repointing, link, &feed.rows, &stmt);
  if (rc == SQLITE_OK) rc = statement_finish(writer->connection, stmt);
  if (rc == SQLITE_OK && sqlite3_changes(writer->connection->db) != 1) {
    rc = fail(writer->connection, "a trigger kept %s from being pointed at its copy",
              label_of_link(writer->labels, link->link));
  }
  return collision_explain(writer, link->child, statement_close(stmt, rc));
}

int repoint_links(RowWriter *writer) {
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    for (int i = 0; i < link->to_repoint.count; i++)
      TRY(repoint_row(writer, link, link->to_repoint.at[i]));
  }
  return SQLITE_OK;
}
