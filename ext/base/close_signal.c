#include "base/close_signal.h"

#include "base/memory.h"
#include "base/statements.h"

typedef struct CloseSignal {
  sqlite3_vtab base;
  Connection *connection;
} CloseSignal;

static int signal_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  TRY(sqlite3_declare_vtab(db, "CREATE TABLE x(unused)"));
  CloseSignal *table = memory_zeroed(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->connection = connection;
  table->connection->has_close_signal = true;
  *vtab = &table->base;
  return SQLITE_OK;
}

static int signal_disconnect(sqlite3_vtab *vtab) {
  Connection *connection = ((CloseSignal *)vtab)->connection;
  sqlite3_free(vtab);
  connection->has_close_signal = false;
  statements_forget_all(connection);
  return SQLITE_OK;
}

static int signal_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return SQLITE_OK;
}

static int signal_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  vtab->zErrMsg = sqlite3_mprintf("copyext_close_signal is internal to copyext");
  return SQLITE_ERROR;
}

static void signal_release(void *connection) {
  connection_release(connection);
}

/* The module is registered anew each time, so its table is never one from before a deserialize. */
int close_signal_connect(Connection *connection) {
  static const sqlite3_module module = {.xConnect = signal_connect,
                                        .xDisconnect = signal_disconnect,
                                        .xBestIndex = signal_best_index,
                                        .xOpen = signal_open};
  if (connection->has_close_signal) return SQLITE_OK;
  connection_retain(connection);
  TRY(sqlite3_create_module_v2(connection->db, "copyext_close_signal", &module, connection,
                               signal_release));
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "SELECT 1 FROM main.copyext_close_signal");
  sqlite3_finalize(stmt);
  return rc;
}
