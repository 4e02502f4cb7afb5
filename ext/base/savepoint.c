#include "base/savepoint.h"

#include "base/rollback_guard.h"

bool savepoint_is_possible(const Connection *connection) {
  sqlite3_stmt *caller = statement_next_running(connection->db, NULL);
  return sqlite3_stmt_readonly(caller) && !statement_next_running(connection->db, caller);
}

/*
** Uses COMMIT where it can: a RELEASE that fails to commit rolls back, yet stays in a transaction.
*/
static int savepoint_keep(Connection *connection, bool began_transaction) {
  TRY(rollback_guard_disarm(connection));
  return statement_execute(connection, began_transaction ? "COMMIT" : "RELEASE copyext_schema");
}

static int undo_by_statements(Connection *connection, bool began_transaction) {
  TRY(rollback_guard_arm(connection));
  if (began_transaction) return statement_execute(connection, "ROLLBACK");
  TRY(statement_execute(connection, "ROLLBACK TO copyext_schema"));
  TRY(rollback_guard_disarm(connection));
  return statement_execute(connection, "RELEASE copyext_schema");
}

/* SQLite may have rolled the whole transaction back already, as it does when the disk is full. */
static int savepoint_undo(Connection *connection, bool began_transaction, int rc) {
  if (sqlite3_get_autocommit(connection->db)) return rc;
  int undo_rc = undo_by_statements(connection, began_transaction);
  if (undo_rc == SQLITE_OK) return rc;
  rollback_guard_roll_back(connection);
  if (rc != SQLITE_INTERRUPT) return undo_rc;
  error_clear(connection); /* the interrupt may have come before the savepoint */
  return rc;
}

int savepoint_run(Connection *connection, Work *work, void *argument) {
  assert(savepoint_is_possible(connection));
  sqlite3 *db = connection->db;
  bool began_transaction = sqlite3_get_autocommit(db);
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  TRY(rollback_guard_disarm(connection));
  int rc = statement_execute(connection, "SAVEPOINT copyext_schema");
  /* A progress handler can stop a statement that has already taken effect. */
  bool may_have_begun = rc == SQLITE_OK || rc == SQLITE_INTERRUPT;
  if (rc == SQLITE_OK) rc = rollback_guard_arm(connection);
  if (rc == SQLITE_OK) rc = work(argument);
  if (rc == SQLITE_OK) rc = savepoint_keep(connection, began_transaction);
  if (rc != SQLITE_OK && may_have_begun) rc = savepoint_undo(connection, began_transaction, rc);
  rollback_guard_free(connection);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}
