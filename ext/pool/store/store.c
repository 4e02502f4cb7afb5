#include "pool/store/store.h"

#include "base/memory.h"
#include "base/name.h"
#include "pool/store/holders.h"
#include "pool/store/hooks.h"
#include "pool/store/namespaces.h"
#include "pool/store/set_aside.h"

static void store_free(Store *store) {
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

/* False too for `temp` until something is put in it. */
static bool schema_is_open(sqlite3 *db, const char *schema) {
  return sqlite3_db_readonly(db, schema) >= 0;
}

static void stores_forget_detached(Stores *stores) {
  for (Store **link = &stores->first; *link;) {
    Store *store = *link;
    if (store->depth > 0 || schema_is_open(stores->connection->db, store->schema)) {
      link = &store->next;
    } else {
      *link = store->next;
      store_free(store);
    }
  }
}

int stores_find(Stores *stores, const char *schema, Store **found) {
  for (*found = stores->first; *found; *found = (*found)->next) {
    if (sqlite3_stricmp((*found)->schema, schema) == 0) return SQLITE_OK;
  }
  stores_forget_detached(stores);
  Store *store = memory_zeroed(1, sizeof *store);
  if (!store) return SQLITE_NOMEM;
  *store = (Store){.stores = stores,
                   .next = stores->first,
                   .connection = stores->connection,
                   .schema = sqlite3_mprintf("%s", schema),
                   .atomic_target = sqlite3_mprintf("\"%w\".copyext_format(version)", schema),
                   .stale = true};
  if (!store->schema || !store->atomic_target ||
      statements_new(store->connection, &store->statements) != SQLITE_OK) {
    store_free(store);
    return SQLITE_NOMEM;
  }
  *found = stores->first = store;
  return SQLITE_OK;
}

void stores_clear(Stores *stores) {
  while (stores->first) {
    Store *store = stores->first;
    stores->first = store->next;
    store_free(store);
  }
  sqlite3_free(stores->chosen);
}

/* Makes SCHEMA's store the *CHOICE if it has pools, unless there is one already. */
static int stores_consider(Stores *stores, const char *schema, Store **choice) {
  if (!schema_is_open(stores->connection->db, schema)) return SQLITE_OK;
  Store *store;
  TRY(stores_find(stores, schema, &store));
  TRY(store_enter(store));
  bool has_pools = store->catalog->count > 0;
  store_leave(store);
  if (!has_pools) return SQLITE_OK;
  if (*choice) {
    return fail(stores->connection, "both %s and %s have pools; pick one with pool_use(%Q)", schema,
                (*choice)->schema, schema);
  }
  *choice = store;
  return SQLITE_OK;
}

int stores_choose(Stores *stores, Store **store) {
  sqlite3 *db = stores->connection->db;
  *store = stores->writing;
  if (*store) return SQLITE_OK;
  if (stores->chosen) {
    if (schema_is_open(db, stores->chosen)) return stores_find(stores, stores->chosen, store);
    return fail(stores->connection,
                "pool_use chose %s, which is no longer attached; choose again, or pool_use(NULL)",
                stores->chosen);
  }
  const char *schema;
  for (int i = 1; (schema = sqlite3_db_name(db, i)) != NULL; i++) {
    TRY(stores_consider(stores, schema, store));
  }
  /* Main is the answer when no other has pools, and then needs no look of its own. */
  const char *main_schema = sqlite3_db_name(db, 0);
  return *store ? stores_consider(stores, main_schema, store)
                : stores_find(stores, main_schema, store);
}

int stores_use(Stores *stores, const Value *name) {
  sqlite3 *db = stores->connection->db;
  char *chosen = NULL;
  const char *schema;
  for (int i = 0; name->type == SQLITE_TEXT && (schema = sqlite3_db_name(db, i)) != NULL; i++) {
    if (chosen || !name_matches(schema, name->bytes, name->size)) continue;
    if (schema_is_open(db, schema)) TRY(memory_format(&chosen, "%s", schema));
  }
  if (!chosen && !value_is_null(name)) {
    ValueLabel label;
    return fail(stores->connection, "no such database: %s", value_label(name, &label));
  }
  sqlite3_free(stores->chosen);
  stores->chosen = chosen;
  return SQLITE_OK;
}

void store_release_snapshot(Store *store) {
  sqlite3_reset(store->probe);
  store->probe = NULL;
}

/*
** Every change to the catalog is DDL, and SQLite prepares a statement again after any DDL, be it
** another connection's or one that was rolled back. So a trivial statement tells when to reload.
*/
static int store_refresh(Store *store) {
  sqlite3_stmt *probe;
  TRY(statement_open(
      store->statements,
      SQL("SELECT 1 UNION ALL SELECT 1 FROM \"%w\".sqlite_schema WHERE 0", store->schema), &probe));
  store->probe = probe;
  store->stale |= sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_RUN, false) == 0;
  int rc = statement_step(store->connection, probe, NULL);
  store->stale |= sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_REPREPARE, true) > 0;
  if (rc != SQLITE_OK || !store->stale) return rc;

  Catalog *catalog;
  TRY(catalog_load(store->connection, store->schema, &catalog));
  hooks_forget_targets(store);
  namespaces_forget(store);
  catalog_release(store->catalog);
  store->catalog = catalog;
  store->stale = false;
  return SQLITE_OK;
}

int store_enter(Store *store) {
  if (store->depth++ > 0) return SQLITE_OK;
  store->was_unlocked = sqlite3_txn_state(store->connection->db, store->schema) == SQLITE_TXN_NONE;
  int rc = store_refresh(store);
  if (rc != SQLITE_OK) store_leave(store);
  return rc;
}

void store_leave(Store *store) {
  if (--store->depth > 0) return;
  store_release_snapshot(store);
  store->presented.count = 0;
}

typedef struct StoreWrite {
  Store *store;
  Work *work;
  void *argument;
} StoreWrite;

static int store_work_and_settle(const StoreWrite *write) {
  Store *store = write->store;
  if (store->was_unlocked) {
    /* Another connection may have changed the schema before the write lock was ours. */
    store->was_unlocked = false;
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
  return store_write_nested(&(StoreWrite){store, work, argument});
}

int store_write(Store *store, Work *work, void *argument) {
  /* With no pool there is nothing to write, and WORK can only find that out. */
  if (store->catalog->count == 0) return work(argument);
  /* A reader that turns writer gets SQLITE_BUSY at once, without the busy handler's patience. */
  store_release_snapshot(store);
  return atomic_run(store->statements, store->atomic_target, store_write_nested,
                    &(StoreWrite){store, work, argument});
}
