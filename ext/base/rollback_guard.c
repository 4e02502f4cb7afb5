#include "base/rollback_guard.h"

#include <stdarg.h>

#include "base/statements.h"

int rollback_guard_disarm(Connection *connection) {
  /* SQLite counts this PRAGMA as a writer, yet it changes nothing, opens no table and has a row. */
  sqlite3_stmt *guard;
  TRY(statement_prepare(connection, &guard, "PRAGMA main.journal_mode"));
  rollback_guard_free(connection);
  connection->rollback_guard = guard;
  return SQLITE_OK;
}

int rollback_guard_arm(Connection *connection) {
  assert(connection->rollback_guard);
  if (sqlite3_stmt_busy(connection->rollback_guard)) return SQLITE_OK;
  return statement_step(connection, connection->rollback_guard, NULL);
}

int rollback_guard_execute(Connection *connection, const char *format, ...) {
  TRY(rollback_guard_disarm(connection));
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!sql) return SQLITE_NOMEM;
  TRY(statement_execute(connection, "%z", sql));
  return rollback_guard_arm(connection);
}

void rollback_guard_roll_back(Connection *connection) {
  assert(connection->rollback_guard);
  sqlite3_interrupt(connection->db);
  sqlite3_step(connection->rollback_guard);
}

void rollback_guard_free(Connection *connection) {
  sqlite3_finalize(connection->rollback_guard);
  connection->rollback_guard = NULL;
}
