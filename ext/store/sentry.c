#include "store/sentry.h"

#include "base/memory.h"
#include "store/access.h"

typedef struct Sentry {
  sqlite3_vtab base;
  Stores *stores;
} Sentry;

static int sentry_connect(sqlite3 *db, void *stores, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  TRY(sqlite3_declare_vtab(db, "CREATE TABLE x(unused)"));
  sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
  Sentry *sentry = memory_zeroed(1, sizeof *sentry);
  if (!sentry) return SQLITE_NOMEM;
  sentry->stores = stores;
  *vtab = &sentry->base;
  return SQLITE_OK;
}

static int sentry_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(vtab);
  return SQLITE_OK;
}

static int sentry_refuse(sqlite3_vtab *vtab) {
  vtab->zErrMsg = sqlite3_mprintf("copyext_sentry is internal to copyext");
  return SQLITE_ERROR;
}

static int sentry_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return sentry_refuse(vtab);
}

static int sentry_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid) {
  return sentry_refuse(vtab);
}

static int sentry_begin(sqlite3_vtab *vtab) {
  return SQLITE_OK;
}

static int sentry_savepoint(sqlite3_vtab *vtab, int savepoint) {
  return SQLITE_OK;
}

static int sentry_rollback_to(sqlite3_vtab *vtab, int savepoint) {
  for (Store *store = ((Sentry *)vtab)->stores->first; store; store = store->next) {
    access_note_rollback(store);
  }
  return SQLITE_OK;
}

static int sentry_sync(sqlite3_vtab *vtab) {
  const Stores *stores = ((Sentry *)vtab)->stores;
  int rc = SQLITE_OK;
  for (Store *store = stores->first; store && rc == SQLITE_OK; store = store->next) {
    rc = access_prepare_commit(store);
  }
  return error_to_vtab(stores->connection, rc, NULL, vtab);
}

static int sentry_end_transaction(sqlite3_vtab *vtab) {
  for (Store *store = ((Sentry *)vtab)->stores->first; store; store = store->next) {
    access_end_transaction(store);
  }
  return SQLITE_OK;
}

int sentry_register(Stores *stores) {
  static const sqlite3_module module = {.iVersion = 2,
                                        .xConnect = sentry_connect,
                                        .xDisconnect = sentry_disconnect,
                                        .xBestIndex = sentry_best_index,
                                        .xUpdate = sentry_update,
                                        .xBegin = sentry_begin,
                                        .xSync = sentry_sync,
                                        .xCommit = sentry_end_transaction,
                                        .xRollback = sentry_end_transaction,
                                        .xSavepoint = sentry_savepoint,
                                        .xRollbackTo = sentry_rollback_to};
  return sqlite3_create_module(stores->connection->db, "copyext_sentry", &module, stores);
}

int sentry_post(Store *store) {
  return statement_execute(store->connection, "INSERT INTO main.copyext_sentry SELECT 1 WHERE 0");
}
