#include "rows/select/query.h"

#include <stdarg.h>

#include "rows/select/utf16.h"

int row_database_open(RowDatabase *database, RowSchemas *schemas, const char *name) {
  *database = (RowDatabase){schemas->connection};
  TRY(row_schema_open(schemas, name, &database->schema, &database->snapshot));
  return row_schema_read_keys(database->schema);
}

void row_database_release_snapshot(RowDatabase *database) {
  statement_close(database->snapshot, SQLITE_OK);
  database->snapshot = NULL;
}

void row_database_close(RowDatabase *database) {
  row_database_release_snapshot(database);
  row_schema_release(database->schema);
  arena_clear(&database->texts);
  *database = (RowDatabase){0};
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
  int position = sqlite3_value_int(argv[0]);
  Value value =
      feed->values ? feed->values[position] : tuples_value(feed->tuples, feed->current, position);
  query_result(feed->database, context, &value);
}

/* Ends SQL, and gives its *TEXT as the schema keeps it. */
static int keep_query_text(const RowDatabase *database, sqlite3_str *sql, const char **text) {
  Value written;
  TRY(value_from_str(sql, &written));
  int rc = row_schema_keep_text(database->schema, &written, text);
  value_clear(&written);
  return rc;
}

static int open_kept_query(const RowDatabase *database, const char *text, sqlite3_stmt **stmt) {
  return statement_open(database->schema->statements, SQL("%s", text), stmt);
}

int query_open(RowDatabase *database, const char **text, SqlWriter *writer, const void *owner,
               RowFeed *feed, sqlite3_stmt **stmt) {
  const char *once = NULL;
  if (!text) text = &once;
  *stmt = NULL;
  if (!*text) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    writer(sql, owner, database->schema->name);
    TRY(keep_query_text(database, sql, text));
  }
  TRY(open_kept_query(database, *text, stmt));
  if (!feed) return SQLITE_OK;
  feed->database = database;
  feed->callback.run = row_feed_value;
  if (!feed->feed.next) feed->feed.next = row_feed_next;
  feed_bind(*stmt, 1, &feed->feed);
  if (sqlite3_bind_parameter_count(*stmt) > 1) callback_bind(*stmt, 2, &feed->callback);
  return SQLITE_OK;
}

int query_open_format(RowDatabase *database, sqlite3_stmt **stmt, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_vappendf(sql, format, arguments);
  va_end(arguments);
  const char *text;
  *stmt = NULL;
  TRY(keep_query_text(database, sql, &text));
  return open_kept_query(database, text, stmt);
}

bool query_next_fed(RowDatabase *database, sqlite3_stmt *stmt, RowFeed *feed, int *rc) {
  while (*rc == SQLITE_OK && (sqlite3_stmt_busy(stmt) || row_feed_next(&feed->feed))) {
    if (statement_next(database->connection, stmt, rc)) return true;
    sqlite3_reset(stmt);
  }
  return false;
}

static bool feed_never_ends(Feed *self) {
  return true;
}

/*
** Unless the subquery names a column of the feed, SQLite runs it only once. The feed's own names
** are hidden, so that a misspelt column in a user's SQL cannot find them. The ORDER BY sorts
** nothing: it makes the feed promise many rows, for which SQLite builds an index where the table
** has none.
*/
void query_stand(sqlite3_str *sql, const Table *table) {
  sqlite3_str_appendall(sql, " AND \"$fed\" >= 0) FROM (SELECT a AS \"$fed\"");
  query_from_feed(sql, table, 1);
  sqlite3_str_appendall(sql, ") ORDER BY \"$fed\"");
}

typedef struct StandingText {
  SqlWriter *writer;
  const void *owner;
} StandingText;

static void write_standing_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const StandingText *text = owner;
  sqlite3_str_appendall(sql, "SELECT (");
  text->writer(sql, text->owner, schema);
}

int standing_open(StandingQuery *query, RowDatabase *database, SqlWriter *writer,
                  const void *owner) {
  assert(!query->stmt);
  query->feed = (RowFeed){.feed = {feed_never_ends}};
  return query_open(database, NULL, write_standing_query, &(StandingText){writer, owner},
                    &query->feed, &query->stmt);
}

int standing_ask(StandingQuery *query, const Value *values) {
  query->feed.values = values;
  return statement_step(query->feed.database->connection, query->stmt, NULL);
}

void standing_close(StandingQuery *query) {
  statement_close(query->stmt, SQLITE_OK);
  query->stmt = NULL;
}

int query_view_value(RowDatabase *database, sqlite3_value *source, Value *value) {
  return database->schema->is_utf16 ? utf16_view(&database->texts, source, value)
                                    : value_view(source, value);
}

int query_view(RowDatabase *database, sqlite3_stmt *stmt, int first, int count, Value *values) {
  for (int i = 0; i < count; i++)
    TRY(query_view_value(database, sqlite3_column_value(stmt, first + i), &values[i]));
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

void query_select(sqlite3_str *sql, const ColumnSet *set, const char *alias) {
  for (int i = 0; i < set->count; i++)
    sqlite3_str_appendf(sql, "%s%s.\"%w\"", i > 0 ? ", " : "SELECT ", alias, set->at[i]->name);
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

void query_from_indexed(sqlite3_str *sql, const char *schema, const Table *table) {
  sqlite3_str_appendf(sql, " FROM " FEED_ONCE, builtin_suffix(table->connection));
  query_table(sql, " CROSS JOIN ", schema, table, "c");
}

void query_compare(sqlite3_str *sql, const ColumnSet *set, int i, const char *alias,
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
