#include "pool/store/stores.h"

#include "base/memory.h"
#include "base/name.h"
#include "pool/store/hooks.h"
#include "pool/store/namespaces.h"
#include "pool/store/set_aside.h"

static void store_free(Store *store) {
  hooks_forget_targets(store);
  namespaces_forget(store);
  catalog_release(store->catalog);
  statements_free(store->statements);
  sqlite3_free(store->finalizers.at);
  ref_list_clear(&store->loans_in_use);
  set_aside_clear(store);
  sqlite3_free(store->atomic_target);
  sqlite3_free(store->schema);
  sqlite3_free(store);
}

static int store_new(Stores *stores, const char *schema, Store **made) {
  Store *store = *made = sqlite3_malloc(sizeof *store);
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

/* A subtype has eight bits. SQLite's own are letters, and it attaches at most 127 databases. */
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

static int store_has_pools(Store *store, bool *has_pools) {
  TRY(store_enter(store));
  *has_pools = store->catalog->count > 0;
  store_leave(store);
  return SQLITE_OK;
}

/* Makes SCHEMA's store the *CHOICE if it has pools, unless there is one already. */
static int stores_consider(Stores *stores, const char *schema, Store **choice) {
  if (!connection_has_schema(stores->connection, schema)) return SQLITE_OK;
  Store *store;
  bool has_pools;
  TRY(stores_find(stores, schema, &store));
  TRY(store_has_pools(store, &has_pools));
  if (!has_pools) return SQLITE_OK;
  if (*choice) {
    return fail(stores->connection, "both %s and %s have pools; pick one with pool_use(%Q)", schema,
                (*choice)->schema, schema);
  }
  *choice = store;
  return SQLITE_OK;
}

/* The store on which the application's own call acts. */
static int stores_usual(Stores *stores, Store **store) {
  sqlite3 *db = stores->connection->db;
  *store = stores->writing;
  if (*store) return SQLITE_OK;
  if (stores->chosen_schema) {
    if (connection_has_schema(stores->connection, stores->chosen_schema))
      return stores_find(stores, stores->chosen_schema, store);
    return fail(stores->connection,
                "pool_use chose %s, which is no longer attached; choose again, or pool_use(NULL)",
                stores->chosen_schema);
  }
  const char *schema;
  for (int i = TEMP_DATABASE; (schema = sqlite3_db_name(db, i)) != NULL; i++) {
    TRY(stores_consider(stores, schema, store));
  }
  /* Main is the answer when no other has pools, and then needs no look of its own. */
  const char *main_schema = sqlite3_db_name(db, MAIN_DATABASE);
  return *store ? stores_consider(stores, main_schema, store)
                : stores_find(stores, main_schema, store);
}

static int refuse_unknown_caller(Stores *stores, const Callers *callers, const Store *usual) {
  const char *first = callers->databases[0], *second = callers->databases[1];
  if (!first) return fail(stores->connection, "there is no telling which database's SQL called it");
  return fail(stores->connection,
              "this call may be for the pools of %s or of %s, since SQL that is running names the "
              "function for both; use a statement for each database",
              second ? second : usual->schema, first);
}

/* USUAL, which may be NULL, is where the call would have gone had the application made it. */
static int stores_of_callers(Stores *stores, const Callers *callers, const Store *usual,
                             Store **store) {
  const char *schema = callers->databases[0];
  bool is_usual = usual && sqlite3_stricmp(schema, usual->schema) == 0;
  if (!schema || callers->databases[1] || (callers->application && !is_usual)) {
    return refuse_unknown_caller(stores, callers, usual);
  }
  bool has_pools = true;
  TRY(stores_find(stores, schema, store));
  if (callers->stored && !is_usual) TRY(store_has_pools(*store, &has_pools));
  if (has_pools) return SQLITE_OK;
  return fail(
      stores->connection,
      "SQL that is stored in %s acts only on the pools of %s, which has none; a TEMP view or "
      "trigger may use those of another database",
      schema, schema);
}

int stores_choose(Stores *stores, const FunctionName *function, Store **store) {
  Connection *connection = stores->connection;
  int rc = stores_usual(stores, store);
  if (rc != SQLITE_OK && rc != SQLITE_ERROR) return rc;
  if (rc == SQLITE_OK && (*store)->is_main &&
      !sqlite3_db_name(connection->db, FIRST_ATTACHED_DATABASE))
    return rc;
  const Store *usual = rc == SQLITE_OK ? *store : NULL;
  Callers callers;
  TRY(callers_find(connection, function, usual ? usual->schema : NULL, &callers));
  if (callers.application && (!usual || !callers.databases[0])) return rc;
  error_clear(connection);
  return stores_of_callers(stores, &callers, usual, store);
}

int stores_use(Stores *stores, const Value *name) {
  sqlite3 *db = stores->connection->db;
  char *chosen = NULL;
  const char *schema;
  for (int i = 0; name->type == SQLITE_TEXT && (schema = sqlite3_db_name(db, i)) != NULL; i++) {
    if (chosen || !name_matches(schema, name->bytes, name->size)) continue;
    if (connection_has_schema(stores->connection, schema))
      TRY(memory_format(&chosen, "%s", schema));
  }
  if (!chosen && !value_is_null(name)) {
    ValueLabel label;
    return fail(stores->connection, "no such database: %s", value_label(name, &label));
  }
  sqlite3_free(stores->chosen_schema);
  stores->chosen_schema = chosen;
  return SQLITE_OK;
}
