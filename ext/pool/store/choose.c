/* Chooses the store on which a call acts. stores.h has the rules. */
#include "base/memory.h"
#include "base/name.h"
#include "pool/store/stores.h"

static int store_has_pools(Store *store, bool *has_pools) {
  TRY(store_enter(store));
  *has_pools = store->catalog->count > 0;
  store_leave(store);
  return SQLITE_OK;
}

/* If SCHEMA has pools, makes its store the *CHOICE. A second schema with pools is an error. */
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

/* The store on which a call acts unless stored SQL made it. */
static int stores_default(Stores *stores, Store **store) {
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
  /* If no other schema has pools the answer is main, without reading main's catalog. */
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

/* The store of the one database in CALLERS. USUAL is what stores_default gave, or NULL. */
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
  int rc = stores_default(stores, store);
  if (rc != SQLITE_OK && rc != SQLITE_ERROR) return rc;
  /*
  ** With nothing attached, stored SQL can only be main's, so there is no need to find the caller.
  */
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
