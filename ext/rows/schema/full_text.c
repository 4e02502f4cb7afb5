/* Tells the full-text tables whose rows can be read and written like those of an ordinary table. */
#include "base/token.h"
#include "rows/schema/reader.h"

typedef enum FullText { NOT_FULL_TEXT, HAS_OWN_CONTENT, HAS_NO_CONTENT } FullText;

static FullText full_text_kind(const char *create) {
  Token token = token_first(create);
  while (token.kind != TOKEN_END && !token_is(token, "USING"))
    token = token_after(token);
  token = token_after(token);
  if (!token_names(token, "fts3") && !token_names(token, "fts4") && !token_names(token, "fts5"))
    return NOT_FULL_TEXT;
  for (; token.kind != TOKEN_END; token = token_after(token)) {
    if (token_is(token, "content") && token_is(token_after(token), "=")) return HAS_NO_CONTENT;
  }
  return HAS_OWN_CONTENT;
}

int full_text_require_own_content(const RowSchema *schema, const Table *table) {
  Connection *connection = schema->reader->connection;
  FullText kind = NOT_FULL_TEXT;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      connection, &stmt, "SELECT sql FROM \"%w\".sqlite_schema WHERE type = 'table' AND name = %Q",
      schema->name, table->name);
  if (statement_next(connection, stmt, &rc)) kind = full_text_kind(pragma_text(schema, stmt, 0));
  TRY(pragma_close(schema, stmt, rc));
  if (kind == NOT_FULL_TEXT) return row_schema_refuse_kind(schema, table);
  if (kind == HAS_OWN_CONTENT) return SQLITE_OK;
  return fail(connection,
              "%s is a virtual table that indexes text without storing it; keep it with triggers,"
              " or rebuild it afterwards",
              table->name);
}
