#include "rows/select/query.h"

#include "rows/select/utf16.h"

int row_database_open(RowDatabase *database, Connection *connection, const RowSchema *schema) {
  *database = (RowDatabase){connection, schema};
  return statements_new(connection, &database->statements);
}

void row_database_close(RowDatabase *database) {
  statements_free(database->statements);
  arena_clear(&database->texts);
}

bool row_feed_next(Feed *self) {
  RowFeed *feed = CONTAINER_OF(self, RowFeed, feed);
  if (feed->at >= feed->end) return false;
  self->cells[0] = feed->current = feed->indexes ? feed->indexes[feed->at] : feed->at;
  feed->at++;
  return true;
}

static void row_feed_value(Callback *self, sqlite3_context *context, int argc,
                           sqlite3_value **argv) {
  const RowFeed *feed = (RowFeed *)self;
  query_result(feed->database, context,
               &feed->tuples->at[feed->current][sqlite3_value_int(argv[0])]);
}

int query_open_shaped(RowDatabase *database, SqlWriter *writer, const void *owner,
                      const char *shape, RowFeed *feed, sqlite3_stmt **stmt) {
  TRY(statement_open_shaped(database->statements, writer, owner, shape, stmt));
  if (!feed) return SQLITE_OK;
  feed->database = database;
  if (!feed->callback.run) feed->callback.run = row_feed_value;
  if (!feed->feed.next) feed->feed.next = row_feed_next;
  feed_bind(*stmt, 1, &feed->feed);
  callback_bind(*stmt, 2, &feed->callback);
  return SQLITE_OK;
}

int query_open(RowDatabase *database, SqlWriter *writer, const void *owner, RowFeed *feed,
               sqlite3_stmt **stmt) {
  return query_open_shaped(database, writer, owner, database->schema->name, feed, stmt);
}

bool query_next_fed(RowDatabase *database, sqlite3_stmt *stmt, RowFeed *feed, int *rc) {
  while (*rc == SQLITE_OK && (sqlite3_stmt_busy(stmt) || row_feed_next(&feed->feed))) {
    if (statement_next(database->connection, stmt, rc)) return true;
    sqlite3_reset(stmt);
  }
  return false;
}

int query_view(RowDatabase *database, sqlite3_stmt *stmt, int first, int count, Value *values) {
  bool is_utf16 = database->schema->is_utf16;
  for (int i = 0; i < count; i++) {
    sqlite3_value *column = sqlite3_column_value(stmt, first + i);
    TRY(is_utf16 ? utf16_view(&database->texts, column, &values[i])
                 : value_view(column, &values[i]));
  }
  return SQLITE_OK;
}

void query_result(const RowDatabase *database, sqlite3_context *context, const Value *value) {
  if (value->type == SQLITE_TEXT && database->schema->is_utf16) {
    utf16_result(context, value);
  } else {
    Value view = value_borrow(value);
    value_result(context, &view);
  }
}

void query_select_identity(sqlite3_str *sql, const Table *table, const char *alias) {
  for (int i = 0; i < table->identity.count; i++) {
    sqlite3_str_appendf(sql, "%s%s.\"%w\"", i > 0 ? ", " : "SELECT ", alias,
                        table->identity.at[i]->name);
  }
}

void query_select_tuple(sqlite3_str *sql, const Table *table, const char *alias) {
  query_select_identity(sql, table, alias);
  for (int i = 0; i < table->column_count; i++)
    sqlite3_str_appendf(sql, ", %s.\"%w\"", alias, table->columns[i].name);
}

void query_columns(sqlite3_str *sql, const ColumnSet *set, const char *alias) {
  for (int i = 0; i < set->count; i++)
    sqlite3_str_appendf(sql, ", %s.\"%w\"", alias, set->at[i]->name);
}

void query_table(sqlite3_str *sql, const char *before, const char *schema, const Table *table,
                 const char *after) {
  sqlite3_str_appendf(sql, "%s\"%w\".\"%w\" AS %s", before, schema, table->name, after);
}

void query_from_feed(sqlite3_str *sql, const Table *table, int parameter) {
  sqlite3_str_appendf(sql, " FROM " FEED_NAME "(?%d)", builtin_suffix(table->connection),
                      parameter);
}

/* Writes `hint(alias.column` for column I of SET. The caller adds ` = value)`. */
static void query_compare(sqlite3_str *sql, const ColumnSet *set, int i, const char *alias,
                          const char *hint) {
  sqlite3_str_appendf(sql, "%s%s(%s.\"%w\"", i > 0 ? " AND " : "", hint, alias, set->at[i]->name);
  if (set->collations) sqlite3_str_appendf(sql, " COLLATE \"%w\"", set->collations[i]);
}

void query_is_fed(sqlite3_str *sql, const ColumnSet *set, const char *alias) {
  for (int i = 0; i < set->count; i++) {
    query_compare(sql, set, i, alias, "");
    sqlite3_str_appendf(sql, " = copyext_call(?2, %d))", i);
  }
}

/*
** A foreign key converts the child's value as the parent's column would, which is what `p = +c`
** does. Where the parent holds numbers, or both hold the same, a plain join does so too, and it
** can use the child's index. A reference is always compared as in a join.
*/
void query_refers(sqlite3_str *sql, const TableLink *link, const char *hint) {
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i], *to = link->to.at[i];
    bool as_join = !link->foreign_key || to->affinity >= PREFERS_NUMBER ||
                   to->affinity == from->affinity || from->affinity == PREFERS_TEXT;
    query_compare(sql, &link->to, i, "p", hint);
    sqlite3_str_appendf(sql, " = %sc.\"%w\")", as_join ? "" : "+", from->name);
  }
}

/*
** A fed value has no affinity, so the parent's column converts it, as in a foreign key. A reference
** is compared as in a join, so its value is read by a subquery, which keeps its column's affinity.
*/
void query_fed_refers(sqlite3_str *sql, const TableLink *link, const char *schema) {
  const Table *child = link->child->table;
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i];
    query_compare(sql, &link->to, i, "p", QUERY_SEEKS);
    if (link->foreign_key) {
      sqlite3_str_appendf(sql, " = copyext_call(?2, %d))", row_tuple_position(child, from));
      continue;
    }
    sqlite3_str_appendf(sql, " = (SELECT c.\"%w\"", from->name);
    query_table(sql, " FROM ", schema, child, "c WHERE ");
    query_is_fed(sql, &child->identity, "c");
    sqlite3_str_appendall(sql, "))");
  }
}
