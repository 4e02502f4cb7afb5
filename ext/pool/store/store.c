#include "pool/store/store.h"

#include "pool/schema/catalog_load.h"

void store_release_snapshot(Store *store) {
  sqlite3_reset(store->snapshot);
  store->snapshot = NULL;
}

static int subscribe_listeners(Store *store) {
  memset(store->changes.audience, 0, sizeof store->changes.audience);
  for (ListenerId id = 0; id < LISTENER_COUNT && store->catalog->count > 0; id++) {
    const Listener *listener = store->stores->listeners[id];
    if (listener) TRY(listener->subscribe(store));
  }
  return SQLITE_OK;
}

/* Every change to the catalog comes with DDL, so a changed schema is the sign to reload it. */
int store_refresh(Store *store) {
  TRY(statement_probe_schema(store->statements, store->schema, &store->snapshot,
                             &store->catalog_is_stale));
  if (!store->catalog_is_stale) return SQLITE_OK;
  Catalog *catalog;
  TRY(catalog_load(store->connection, store->schema, &catalog));
  slot_buffer_forget(&store->slots);
  store->slots.is_watched = false; /* the table that joined may have been dropped */
  store->simple = (SimpleVerdicts){0};
  catalog_release(store->catalog);
  store->catalog = catalog;
  store->catalog_loads++;
  TRY(subscribe_listeners(store));
  store->catalog_is_stale = false;
  return SQLITE_OK;
}

int store_enter(Store *store) {
  if (store->depth == 0) TRY(connection_enter(store->connection));
  if (store->depth++ > 0) return SQLITE_OK;
  int rc = slot_buffer_pay(&store->slots);
  if (rc == SQLITE_OK) rc = store_refresh(store);
  if (rc != SQLITE_OK) store_leave(store);
  return rc;
}

void store_resume(Store *store) {
  assert(store->depth == 0 && store->slots.root);
  store->connection->depth++;
  store->depth++;
}

int store_join_transaction(const Pool *pool) {
  return statement_run(
      pool->statements,
      SQL("INSERT INTO \"%w\".\"%w\"(ref) SELECT NULL WHERE 0", pool->schema, pool->name), NULL,
      NULL);
}

void store_leave(Store *store) {
  assert(store->depth > 0);
  if (--store->depth > 0) return;
  store_release_snapshot(store);
  store->loans_in_use.count = 0;
  connection_leave(store->connection);
}
