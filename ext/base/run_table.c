#include "base/run_table.h"

#include "base/builtin_table.h"

/* The arguments of xUpdate for an INSERT. With no rows, the table gets no UPDATE or DELETE. */
enum { RUN_OLD_ROWID, RUN_NEW_ROWID, RUN_VALUE };

static int run_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                       sqlite3_vtab **vtab, char **error) {
  return builtin_connect(table, "CREATE TABLE x(value)", SQLITE_VTAB_INNOCUOUS, vtab);
}

static int run_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return SQLITE_OK;
}

static int run_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  *cursor = sqlite3_malloc64(sizeof **cursor);
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int run_close(sqlite3_vtab_cursor *cursor) {
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int run_filter(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int argc,
                      sqlite3_value **argv) {
  return SQLITE_OK;
}

static int run_eof(sqlite3_vtab_cursor *cursor) {
  return true;
}

/* SQLite makes *ROWID the last_insert_rowid(). A row that is no integer leaves that as it is. */
static int run_insert(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid) {
  assert(argc == RUN_VALUE + 1);
  *rowid = sqlite3_value_type(argv[RUN_VALUE]) == SQLITE_INTEGER
               ? sqlite3_value_int64(argv[RUN_VALUE])
               : sqlite3_last_insert_rowid(builtin_connection(vtab)->db);
  return SQLITE_OK;
}

static int run_begin(sqlite3_vtab *vtab) {
  Connection *connection = builtin_connection(vtab);
  connection->run_has_journal = !sqlite3_get_autocommit(connection->db);
  return SQLITE_OK;
}

static int run_end(sqlite3_vtab *vtab) {
  builtin_connection(vtab)->run_has_journal = false;
  return SQLITE_OK;
}

int run_table_register(Connection *connection) {
  static const sqlite3_module module = {.xConnect = run_connect,
                                        .xDisconnect = builtin_disconnect,
                                        .xBestIndex = run_best_index,
                                        .xOpen = run_open,
                                        .xClose = run_close,
                                        .xFilter = run_filter,
                                        .xEof = run_eof,
                                        .xUpdate = run_insert,
                                        .xBegin = run_begin,
                                        .xCommit = run_end,
                                        .xRollback = run_end};
  return builtin_register(connection, "copyext_run", &module, NULL);
}
