#include "pool/store/commit_guard.h"

#include "base/builtin_table.h"
#include "pool/store/access.h"

static int commit_guard_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                                sqlite3_vtab **vtab, char **error) {
  return builtin_connect(table, "CREATE TABLE x(unused)", SQLITE_VTAB_DIRECTONLY, vtab);
}

static Stores *commit_guard_stores(const sqlite3_vtab *vtab) {
  return builtin_data(vtab);
}

static int commit_guard_refuse(sqlite3_vtab *vtab) {
  vtab->zErrMsg = sqlite3_mprintf("copyext_commit_guard is internal to copyext");
  return SQLITE_ERROR;
}

static int commit_guard_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return commit_guard_refuse(vtab);
}

static int commit_guard_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid) {
  return commit_guard_refuse(vtab);
}

/* SQLite adds a virtual table to a transaction only if it has an xBegin. */
static int commit_guard_begin(sqlite3_vtab *vtab) {
  return SQLITE_OK;
}

static int commit_guard_savepoint(sqlite3_vtab *vtab, int savepoint) {
  for (Store *store = commit_guard_stores(vtab)->first; store; store = store->next) {
    TRY(access_begin_savepoint(store, savepoint));
  }
  return SQLITE_OK;
}

static int commit_guard_rollback_to(sqlite3_vtab *vtab, int savepoint) {
  for (Store *store = commit_guard_stores(vtab)->first; store; store = store->next) {
    access_note_rollback(store, savepoint);
  }
  return SQLITE_OK;
}

static int commit_guard_sync(sqlite3_vtab *vtab) {
  const Stores *stores = commit_guard_stores(vtab);
  int rc = SQLITE_OK;
  for (Store *store = stores->first; store && rc == SQLITE_OK; store = store->next) {
    rc = access_prepare_commit(store);
  }
  return error_to_vtab(stores->connection, rc, NULL, vtab);
}

static int commit_guard_end_transaction(sqlite3_vtab *vtab) {
  for (Store *store = commit_guard_stores(vtab)->first; store; store = store->next) {
    access_end_transaction(store);
  }
  return SQLITE_OK;
}

int commit_guard_register(Stores *stores) {
  static const sqlite3_module module = {.iVersion = 2,
                                        .xConnect = commit_guard_connect,
                                        .xDisconnect = builtin_disconnect,
                                        .xBestIndex = commit_guard_best_index,
                                        .xUpdate = commit_guard_update,
                                        .xBegin = commit_guard_begin,
                                        .xSync = commit_guard_sync,
                                        .xCommit = commit_guard_end_transaction,
                                        .xRollback = commit_guard_end_transaction,
                                        .xSavepoint = commit_guard_savepoint,
                                        .xRollbackTo = commit_guard_rollback_to};
  return builtin_register_internal(stores->connection, "copyext_commit_guard", &module, stores);
}

int commit_guard_prepare_drop(Store *store, const Pool *pool) {
  if (store->had_accesses) {
    TRY(statement_execute(store->connection,
                          "INSERT INTO main.copyext_commit_guard%s SELECT 1 WHERE 0",
                          builtin_suffix(store->connection)));
  }
  return access_check_none(store, pool);
}
