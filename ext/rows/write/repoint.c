#include "rows/write/repoint.h"

#include "rows/rules/labels.h"
#include "rows/write/collision.h"
#include "rows/write/remap.h"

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

static int remap_again(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column) {
  return remap_value(writer, table, row, column, original_in(&writer->original, column),
                     &table->copy[column->column->number]);
}

static int repoint_row(RowWriter *writer, WrittenLink *link, int row) {
  WrittenTable *table = link->child;
  TRY(row_writer_load(writer, table, row));
  for (int i = 0; i < link->from.count; i++) {
    if (link->takes_stand_in[i]) TRY(remap_again(writer, table, row, link->from.at[i]));
  }
  for (int i = 0; i < table->identity.count; i++)
    TRY(remap_again(writer, table, row, table->identity.at[i]));
  RowFeed feed = {.values = table->copy};
  sqlite3_stmt *stmt;
  int rc = query_open(writer->database, &link->repoint_text, write_repointing, link, &feed, &stmt);
  if (rc == SQLITE_OK) rc = statement_finish(writer->connection, stmt);
  if (rc == SQLITE_OK && sqlite3_changes(writer->connection->db) != 1) {
    rc = fail(writer->connection, "a trigger kept %s from being pointed at its copy",
              label_of_link(writer->labels, link->link));
  }
  return collision_explain(writer, link->child, statement_close(stmt, rc));
}

int repoint_links(RowWriter *writer) {
  for (WrittenLink *link = writer->links; link < writer->links_end; link++) {
    for (int i = 0; i < link->to_repoint.count; i++)
      TRY(repoint_row(writer, link, link->to_repoint.at[i]));
  }
  return SQLITE_OK;
}
