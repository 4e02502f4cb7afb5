#include "base/lifeline.h"

#include <stdarg.h>

#include "base/statements.h"

int lifeline_slacken(Connection *connection) {
  /* It counts as a writer, yet it changes nothing, opens no table and stops at a row. */
  sqlite3_stmt *fresh;
  TRY(statement_prepare(connection, &fresh, "PRAGMA main.journal_mode"));
  lifeline_drop(connection);
  connection->lifeline = fresh;
  return SQLITE_OK;
}

int lifeline_tighten(Connection *connection) {
  if (sqlite3_stmt_busy(connection->lifeline)) return SQLITE_OK;
  return statement_step(connection, connection->lifeline, NULL);
}

int lifeline_execute(Connection *connection, const char *format, ...) {
  TRY(lifeline_slacken(connection));
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!sql) return SQLITE_NOMEM;
  TRY(statement_execute(connection, "%z", sql));
  return lifeline_tighten(connection);
}

void lifeline_pull(Connection *connection) {
  sqlite3_interrupt(connection->db);
  sqlite3_step(connection->lifeline);
}

void lifeline_drop(Connection *connection) {
  sqlite3_finalize(connection->lifeline);
  connection->lifeline = NULL;
}
