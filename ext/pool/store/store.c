#include "pool/store/store.h"

#include "pool/store/holders.h"
#include "pool/store/hooks.h"
#include "pool/store/namespaces.h"
#include "pool/store/set_aside.h"

void store_free(Store *store) {
  hooks_forget_targets(store);
  namespaces_forget(store);
  catalog_release(store->catalog);
  statements_free(store->statements);
  sqlite3_free(store->finalizers.at);
  ref_list_clear(&store->presented);
  set_aside_clear(store);
  sqlite3_free(store->atomic_target);
  sqlite3_free(store->schema);
  sqlite3_free(store);
}

int store_new(Stores *stores, const char *schema, Store **made) {
  Store *store = *made = sqlite3_malloc(sizeof *store);
  if (!store) return SQLITE_NOMEM;
  *store = (Store){.stores = stores,
                   .connection = stores->connection,
                   .schema = sqlite3_mprintf("%s", schema),
                   .is_main = sqlite3_stricmp(schema, sqlite3_db_name(stores->connection->db,
                                                                      MAIN_DATABASE)) == 0,
                   .atomic_target = sqlite3_mprintf("\"%w\".copyext_format(version)", schema),
                   .stale = true};
  if (store->schema && store->atomic_target &&
      statements_new(store->connection, &store->statements) == SQLITE_OK) {
    return SQLITE_OK;
  }
  store_free(store);
  *made = NULL;
  return SQLITE_NOMEM;
}

void store_release_snapshot(Store *store) {
  sqlite3_reset(store->probe);
  store->probe = NULL;
}

/* Every change to the catalog is DDL, so the schema tells when to read it again. */
static int store_refresh(Store *store) {
  TRY(statement_probe_schema(store->statements, store->schema, &store->probe, &store->stale));
  if (!store->stale) return SQLITE_OK;
  Catalog *catalog;
  TRY(catalog_load(store->connection, store->schema, &catalog));
  hooks_forget_targets(store);
  namespaces_forget(store);
  catalog_release(store->catalog);
  store->catalog = catalog;
  store->catalog_loads++;
  store->stale = false;
  return SQLITE_OK;
}

int store_enter(Store *store) {
  if (store->depth == 0) TRY(connection_enter(store->connection));
  if (store->depth++ > 0) return SQLITE_OK;
  int rc = store_refresh(store);
  if (rc != SQLITE_OK) store_leave(store);
  return rc;
}

void store_leave(Store *store) {
  if (--store->depth > 0) return;
  store_release_snapshot(store);
  store->presented.count = 0;
  connection_leave(store->connection);
}

typedef struct StoreWrite {
  Store *store;
  Work *work;
  void *argument;
  bool was_unlocked; /* no transaction was open between the reading of the catalog and the write */
} StoreWrite;

static int store_work_and_settle(const StoreWrite *write) {
  Store *store = write->store;
  if (write->was_unlocked) {
    /* Another connection may have changed the schema before the write lock was ours. */
    int rc = store_refresh(store);
    store_release_snapshot(store);
    TRY(rc);
  }
  TRY(write->work(write->argument));
  TRY(hooks_run_finalizers(store));
  return store->write_depth == 1 ? holders_settle(store) : SQLITE_OK;
}

static int store_write_nested(void *argument) {
  const StoreWrite *write = argument;
  Store *store = write->store;
  Stores *stores = store->stores;
  /* Hooks have a limit of their own. This one is for a DEFAULT or a CHECK that calls back in. */
  if (stores->write_depth > HOOK_MOST_DEPTH + 1) {
    return fail(store->connection, "calls nest more than %d deep", HOOK_MOST_DEPTH);
  }
  Store *outer = stores->writing;
  int orphans = store->orphans.count, finalizers = store->finalizers.count;
  int presented = store->presented.count;
  stores->writing = store;
  stores->write_depth++;
  store->write_depth++;
  int rc = store_work_and_settle(write);
  store->write_depth--;
  stores->write_depth--;
  stores->writing = outer;
  store->presented.count = presented;

  /* A hook's function may catch the error, so what this call queued must not outlive it. */
  if (rc != SQLITE_OK) {
    store->orphans.count = orphans;
    hooks_cancel_finalizers(store, finalizers);
  }
  if (store->write_depth == 0) holders_forget_pending(store);
  return rc;
}

int store_write_in_place(Store *store, Work *work, void *argument) {
  store_release_snapshot(store);
  sqlite3 *db = store->connection->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = store_write_nested(&(StoreWrite){store, work, argument});
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}

int store_write(Store *store, Work *work, void *argument) {
  /* With no pool there is nothing to write, and WORK can only find that out. */
  if (store->catalog->count == 0) return work(argument);
  /* A reader that turns writer gets SQLITE_BUSY at once, without the busy handler's patience. */
  store_release_snapshot(store);
  bool is_unlocked = sqlite3_txn_state(store->connection->db, store->schema) == SQLITE_TXN_NONE;
  return atomic_run(store->statements, store->atomic_target, store_write_nested,
                    &(StoreWrite){store, work, argument, is_unlocked});
}
