#include "base/trust.h"

#include "base/name.h"
#include "base/statements.h"
#include "base/token.h"
#include "base/value.h"

enum { FUNCTION_LIST_NAME = 0, FUNCTION_LIST_FLAGS = 5 };

bool trust_schema_is_trusted(Connection *connection) {
  int trusted = 0;
  sqlite3_db_config(connection->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, -1, &trusted);
  return trusted;
}

static bool token_calls_function(Token token) {
  static const char *const operators[] = {"LIKE", "GLOB", "REGEXP", "MATCH", NULL};
  if (!token_is_name(token)) return false;
  return token_is(token_after(token), "(") ||
         (token.kind == TOKEN_WORD && name_index(operators, token.text, token.size) >= 0);
}

/* Whether a CHECK in SQL calls FUNCTION or, if that is NULL, any function. */
static bool check_calls(const char *sql, const char *function) {
  int depth = 0;
  Token before = {0};
  for (Token token = token_first(sql); token.kind != TOKEN_END; token = token_after(token)) {
    if (depth > 0 || token_is(before, "CHECK")) {
      depth += token_depth_change(token);
    }
    before = token;
    if (depth <= 0 || !token_calls_function(token)) continue;
    if (!function || name_matches(function, token.text, token.size)) return true;
  }
  return false;
}

int trust_check_table(Connection *connection, const char *schema, const char *sql) {
  if (sqlite3_stricmp(schema, "temp") == 0 || !check_calls(sql, NULL)) return SQLITE_OK;
  bool trusted = trust_schema_is_trusted(connection);
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "PRAGMA function_list");
  while (statement_next(connection, stmt, &rc)) {
    int flags = sqlite3_column_int(stmt, FUNCTION_LIST_FLAGS);
    bool is_safe = !(flags & SQLITE_DIRECTONLY) && (trusted || (flags & SQLITE_INNOCUOUS));
    if (is_safe || (flags & SQLITE_DETERMINISTIC)) continue;
    Value name;
    rc = value_view_column(stmt, FUNCTION_LIST_NAME, &name);
    if (name.type != SQLITE_TEXT || !check_calls(sql, name.bytes)) continue;
    rc = fail(connection, "unsafe use of %s() in a CHECK%s", name.bytes,
              flags & SQLITE_DIRECTONLY ? "" : "; it needs PRAGMA trusted_schema = ON");
  }
  sqlite3_finalize(stmt);
  return rc;
}
