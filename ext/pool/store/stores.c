#include "pool/store/stores.h"

#include "pool/store/former_values.h"
#include "pool/store/hooks.h"
#include "pool/store/namespaces.h"
#include "pool/store/set_aside.h"

static void store_free(Store *store) {
  hooks_forget_targets(store);
  namespaces_forget(store);
  former_values_end(store);
  catalog_release(store->catalog);
  statements_free(store->statements);
  sqlite3_free(store->finalizers.at);
  sqlite3_free(store->loans_in_use.at);
  set_aside_clear(store);
  sqlite3_free(store->atomic_target);
  sqlite3_free(store->schema);
  sqlite3_free(store);
}

static int store_new(Stores *stores, const char *schema, Store **made) {
  Store *store = *made = sqlite3_malloc64(sizeof *store);
  if (!store) return SQLITE_NOMEM;
  *store = (Store){.stores = stores,
                   .connection = stores->connection,
                   .schema = sqlite3_mprintf("%s", schema),
                   .is_main = sqlite3_stricmp(schema, sqlite3_db_name(stores->connection->db,
                                                                      MAIN_DATABASE)) == 0,
                   .atomic_target = sqlite3_mprintf("\"%w\".copyext_format(version)", schema),
                   .catalog_is_stale = true};
  if (store->schema && store->atomic_target &&
      statements_new(store->connection, &store->statements) == SQLITE_OK) {
    return SQLITE_OK;
  }
  store_free(store);
  *made = NULL;
  return SQLITE_NOMEM;
}

static void stores_forget_detached(Stores *stores) {
  for (Store **link = &stores->first; *link;) {
    Store *store = *link;
    if (store->depth > 0 || connection_has_schema(stores->connection, store->schema)) {
      link = &store->next;
    } else {
      *link = store->next;
      store_free(store);
    }
  }
}

static const Store *store_of_subtype(const Stores *stores, unsigned subtype) {
  const Store *store = stores->first;
  while (store && store->ref_subtype != subtype)
    store = store->next;
  return store;
}

/* A subtype has eight bits. SQLite uses only ASCII letters, and has at most 127 databases. */
static unsigned unused_ref_subtype(const Stores *stores) {
  unsigned subtype = 128;
  while (store_of_subtype(stores, subtype))
    subtype++;
  return subtype;
}

bool store_ref_is_foreign(const Store *store, sqlite3_value *argument) {
  const Store *source = store_of_subtype(store->stores, sqlite3_value_subtype(argument));
  return source && source != store;
}

int stores_find(Stores *stores, const char *schema, Store **found) {
  for (*found = stores->first; *found; *found = (*found)->next) {
    if (sqlite3_stricmp((*found)->schema, schema) == 0) return SQLITE_OK;
  }
  stores_forget_detached(stores);
  TRY(store_new(stores, schema, found));
  (*found)->ref_subtype = unused_ref_subtype(stores);
  (*found)->next = stores->first;
  stores->first = *found;
  return SQLITE_OK;
}

void stores_clear(Stores *stores) {
  while (stores->first) {
    Store *store = stores->first;
    stores->first = store->next;
    store_free(store);
  }
  sqlite3_free(stores->chosen_schema);
}
