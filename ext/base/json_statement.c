#include "base/json_statement.h"

#include <locale.h>
#ifdef __linux__
#include <langinfo.h>
#endif

int json_table_open(Connection *connection, const Sql *sql, sqlite3_stmt **stmt) {
  if (!connection->json_tables_are_unsafe) return statement_open(connection->statements, sql, stmt);
  if (!connection->json_statements) {
    json_connection_close(connection);
    /* value_view_column needs any mutex held. That of the user's connection guards this one. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    TRY(sqlite3_open_v2(":memory:", &connection->json_db, flags, NULL));
    TRY(statements_new_on(connection, connection->json_db, &connection->json_statements));
  }
  return statement_open(connection->json_statements, sql, stmt);
}

void json_connection_close(Connection *connection) {
  statements_free(connection->json_statements);
  sqlite3_close(connection->json_db);
  connection->json_statements = NULL;
  connection->json_db = NULL;
}

bool json_next(Connection *connection, sqlite3_stmt *stmt, int *rc) {
#if defined(__linux__) && defined(LC_NUMERIC_MASK)
  if (*rc == SQLITE_OK && *nl_langinfo(RADIXCHAR) != '.') {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    if (!plain) {
      *rc = SQLITE_NOMEM;
      return false;
    }
    locale_t before = uselocale(plain);
    bool has_row = statement_next(connection, stmt, rc);
    uselocale(before);
    freelocale(plain);
    return has_row;
  }
#endif
  return statement_next(connection, stmt, rc);
}
