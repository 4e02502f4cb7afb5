#include "rows/survey/triggers.h"

#include "base/statements.h"
#include "base/token.h"

typedef struct TriggerReader {
  const RowSchema *schema;
  TriggerWriteVisitor *visitor;
  void *context;
  Arena names;
} TriggerReader;

static bool trigger_fires_on_insert(Token token) {
  static const char *const events[] = {"INSERT", "UPDATE", "DELETE", NULL};
  while (token.kind != TOKEN_END && !token_is_one_of(token, events))
    token = token_after(token);
  return token_is(token, "INSERT");
}

/* The table that is named after the keyword TOKEN, and after any `OR IGNORE` or the like. */
static const Table *table_after_keyword(TriggerReader *reader, Token token) {
  token = token_after(token);
  if (token_is(token, "OR")) token = token_after(token_after(token));
  token = token_skip_database(token);
  const char *name = token_is_name(token) ? token_unquote(token, &reader->names) : NULL;
  return name ? row_schema_table(reader->schema, name) : NULL;
}

/* Whether TOKEN begins `n = n +`. */
static bool token_starts_increment(TriggerReader *reader, Token token, const char **column) {
  Token equals = token_after(token), again = token_after(equals);
  if (!token_is_name(token) || !token_is(equals, "=") || !token_is(token_after(again), "+"))
    return false;
  *column = token_unquote(token, &reader->names);
  return *column && token_names(again, *column);
}

static int visit_trigger_body(TriggerReader *reader, Token token, TriggerWrite write) {
  const Table *updated = NULL;
  for (; token.kind != TOKEN_END; token = token_after(token)) {
    write.written = NULL;
    write.counted = NULL;
    if (*token.text == ';') updated = NULL;
    if (token_is(token, "UPDATE")) updated = table_after_keyword(reader, token);
    if (token_is(token, "INTO")) write.written = table_after_keyword(reader, token);
    if (updated && token_starts_increment(reader, token, &write.counted)) write.written = updated;
    TRY(arena_status(&reader->names));
    if (write.written) TRY(reader->visitor(reader->context, &write));
  }
  return SQLITE_OK;
}

static int visit_trigger(TriggerReader *reader, sqlite3_stmt *stmt) {
  Value texts[3];
  for (int i = 0; i < COUNT_OF(texts); i++) {
    TRY(value_view_column(stmt, i, &texts[i]));
    if (texts[i].type != SQLITE_TEXT) return SQLITE_OK;
  }
  TriggerWrite write = {texts[0].bytes, row_schema_table(reader->schema, texts[1].bytes)};
  Token first = token_first(texts[2].bytes);
  if (!write.fired_by || !trigger_fires_on_insert(first)) return SQLITE_OK;
  return visit_trigger_body(reader, first, write);
}

int trigger_writes_visit(Connection *connection, const char *database, const RowSchema *schema,
                         TriggerWriteVisitor *visitor, void *context) {
  TriggerReader reader = {schema, visitor, context};
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      connection, &stmt,
      "SELECT name, tbl_name, sql FROM \"%w\".sqlite_schema WHERE type = 'trigger' UNION"
      " SELECT name, tbl_name, sql FROM temp.sqlite_schema WHERE type = 'trigger'",
      database);
  while (statement_next(connection, stmt, &rc))
    rc = visit_trigger(&reader, stmt);
  sqlite3_finalize(stmt);
  arena_clear(&reader.names);
  return rc;
}
