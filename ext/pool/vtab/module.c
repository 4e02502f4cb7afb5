/* The life of a pool's virtual table: CREATE, connect, RENAME, DROP, and its transactions. */
#include "pool/vtab/module.h"

#include "base/memory.h"
#include "pool/dynamic/invariants.h"
#include "pool/schema/catalog_load.h"
#include "pool/store/access.h"
#include "pool/store/check/check.h"
#include "pool/store/pools.h"
#include "pool/vtab/table.h"

static int create_parsed(PoolTable *table, Pool *pool, const char *declaration) {
  Catalog *ancestors;
  TRY(catalog_load_ancestors(table->store->connection, pool, &ancestors));
  int rc = catalog_derive(ancestors, pool);
  if (rc == SQLITE_OK) rc = pool_table_declare(table, pool);
  if (rc == SQLITE_OK) rc = pools_create(table->store, ancestors, pool, declaration);
  catalog_release(ancestors);
  return rc;
}

/* Only a subtype needs the catalog in order to connect. */
static int connect_parsed(PoolTable *table, Pool *pool) {
  Store *store = table->store;
  if (!pool_option(pool, OPTION_EXTENDS)) {
    TRY(pool_derive(store->connection, pool, NULL));
    return pool_table_declare(table, pool);
  }
  TRY(store_enter(store));
  int rc = catalog_derive(store->catalog, pool);
  if (rc == SQLITE_OK) rc = pool_table_declare(table, pool);
  store_leave(store);
  return rc;
}

/* A stored declaration has been refused. If the file's format is the cause, the error says so. */
static int blame_newer_format(Store *store) {
  Connection *connection = store->connection;
  char *message = error_take(connection, SQLITE_ERROR, NULL);
  if (!message) return SQLITE_NOMEM;
  int rc = catalog_check_format(connection, store->schema);
  if (rc == SQLITE_OK) rc = fail(connection, "%s", message);
  sqlite3_free(message);
  return rc;
}

enum { ARGUMENT_MODULE, ARGUMENT_SCHEMA, ARGUMENT_TABLE, ARGUMENT_DECLARATION };

static int connect_table(PoolTable *table, Stores *stores, int argc, const char *const *argv,
                         bool creating) {
  table->name = arena_format(&table->arena, "%s", argv[ARGUMENT_TABLE]);
  TRY(arena_status(&table->arena));
  TRY(stores_find(stores, argv[ARGUMENT_SCHEMA], &table->store));
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (int i = ARGUMENT_DECLARATION; i < argc; i++) {
    sqlite3_str_appendf(text, "%s%s", i > ARGUMENT_DECLARATION ? ", " : "", argv[i]);
  }
  char *declaration;
  TRY(memory_finish_text(text, &declaration));
  Pool *pool;
  int rc = pool_parse(table->connection, table->store->schema, table->name, argv[ARGUMENT_MODULE],
                      declaration, &pool);
  if (rc == SQLITE_OK) {
    rc = creating && !table->store->redeclaring ? create_parsed(table, pool, declaration)
                                                : connect_parsed(table, pool);
  }
  if (rc == SQLITE_ERROR && !creating) rc = blame_newer_format(table->store);
  pool_free(pool);
  sqlite3_free(declaration);
  return rc;
}

static int pool_disconnect(sqlite3_vtab *vtab) {
  arena_clear(&((PoolTable *)vtab)->arena);
  sqlite3_free(vtab->zErrMsg);
  sqlite3_free(vtab);
  return SQLITE_OK;
}

static int open_table(Stores *stores, int argc, const char *const *argv, bool creating,
                      sqlite3_vtab **vtab, char **error) {
  PoolTable *table = memory_zeroed(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->connection = stores->connection;
  int rc = connect_table(table, stores, argc, argv, creating);
  if (rc == SQLITE_OK) {
    *vtab = &table->base;
    return rc;
  }
  /* The name is not taken from ARGV, which SQLite has freed if the failure caused a rollback. */
  if (table->name) error_prefix(stores->connection, rc, "pool %s", table->name);
  *error = error_take(stores->connection, rc, NULL);
  pool_disconnect(&table->base);
  return rc;
}

static int pool_create(sqlite3 *db, void *stores, int argc, const char *const *argv,
                       sqlite3_vtab **vtab, char **error) {
  return open_table(stores, argc, argv, true, vtab, error);
}

static int pool_connect(sqlite3 *db, void *stores, int argc, const char *const *argv,
                        sqlite3_vtab **vtab, char **error) {
  return open_table(stores, argc, argv, false, vtab, error);
}

/* A table that the catalog has lost can still be dropped. */
static int drop_pool(Store *store, const char *name) {
  TRY(store_enter(store));
  const Pool *pool = catalog_find(store->catalog, name);
  int rc = pool ? pools_drop(store, pool) : SQLITE_OK;
  store_leave(store);
  return rc;
}

static int pool_destroy(sqlite3_vtab *vtab) {
  PoolTable *table = (PoolTable *)vtab;
  int rc = table->store->redeclaring ? SQLITE_OK : drop_pool(table->store, table->name);
  if (rc == SQLITE_OK) return pool_disconnect(vtab);
  /* SQLite shows only the code of a refusal here, so the reason goes to its log. */
  char *message = error_take(table->connection, rc, NULL);
  sqlite3_log(rc, "cannot drop pool %s: %s", table->name, message);
  sqlite3_free(message);
  return rc == SQLITE_ERROR ? SQLITE_CONSTRAINT : rc;
}

static int pool_rename(sqlite3_vtab *vtab, const char *name) {
  PoolTable *table = (PoolTable *)vtab;
  int rc = store_enter(table->store);
  if (rc != SQLITE_OK) return pool_table_result(table, rc);
  const Pool *pool;
  rc = pool_table_pool(table, &pool);
  if (rc == SQLITE_OK) rc = pools_rename(table->store, pool, name);
  store_leave(table->store);
  return pool_table_result(table, rc);
}

/* SQLite calls xSync, xCommit and xRollback only on a table that has an xBegin. */
static int pool_begin(sqlite3_vtab *vtab) {
  PoolTable *table = (PoolTable *)vtab;
  table->began_in_autocommit = sqlite3_get_autocommit(table->connection->db);
  table->is_in_transaction = true;
  return SQLITE_OK;
}

/* With this method, SQLite also calls xRollbackTo for savepoints from before xBegin. */
static int pool_savepoint(sqlite3_vtab *vtab, int savepoint) {
  PoolTable *table = (PoolTable *)vtab;
  int rc = slot_buffer_begin_savepoint(&table->store->slots, savepoint);
  if (rc == SQLITE_OK) rc = access_begin_savepoint(table->store, savepoint);
  return pool_table_result(table, rc);
}

static int pool_release(sqlite3_vtab *vtab, int savepoint) {
  PoolTable *table = (PoolTable *)vtab;
  return pool_table_result(table, slot_buffer_release(&table->store->slots, savepoint));
}

static int pool_rollback_to(sqlite3_vtab *vtab, int savepoint) {
  PoolTable *table = (PoolTable *)vtab;
  table->last_rowid_argument = NULL;
  slot_buffer_roll_back_to(&table->store->slots, savepoint);
  access_note_rollback(table->store, savepoint);
  return SQLITE_OK;
}

static int pool_sync(sqlite3_vtab *vtab) {
  PoolTable *table = (PoolTable *)vtab;
  int rc = slot_buffer_pay(&table->store->slots);
  if (rc == SQLITE_OK) rc = access_prepare_commit(table->store);
  return error_to_vtab(table->connection, rc, NULL, vtab);
}

static int pool_end_transaction(sqlite3_vtab *vtab) {
  PoolTable *table = (PoolTable *)vtab;
  table->is_in_transaction = false;
  table->last_rowid_argument = NULL;
  slot_buffer_end_transaction(&table->store->slots);
  access_end_transaction(table->store);
  return SQLITE_OK;
}

static int pool_shadow_name(const char *suffix) {
  return is_shadow_suffix(suffix);
}

static int pool_integrity(sqlite3_vtab *vtab, const char *schema, const char *name, int flags,
                          char **findings) {
  PoolTable *table = (PoolTable *)vtab;
  return pool_table_result(table,
                           check_pools(table->store, table->name, invariants_of_stored, findings));
}

/*
** SQLite 3.44 added xIntegrity to sqlite3_module. This has it even when built with older headers.
*/
typedef struct ModuleWithIntegrity {
  sqlite3_module base;
#if SQLITE_VERSION_NUMBER < 3044000
  int (*xIntegrity)(sqlite3_vtab *, const char *, const char *, int, char **);
#define INTEGRITY_METHOD xIntegrity
#else
#define INTEGRITY_METHOD base.xIntegrity
#endif
} ModuleWithIntegrity;

static void pool_module_release(void *stores) {
  connection_release(((Stores *)stores)->connection);
}

static int add_pool_module(Stores *stores, const char *name, const sqlite3_module *module) {
  connection_retain(stores->connection);
  return sqlite3_create_module_v2(stores->connection->db, name, module, stores,
                                  pool_module_release);
}

int pool_table_register(Stores *stores) {
  static const ModuleWithIntegrity module = {{.iVersion = 4,
                                              .xCreate = pool_create,
                                              .xConnect = pool_connect,
                                              .xDisconnect = pool_disconnect,
                                              .xDestroy = pool_destroy,
                                              .xRename = pool_rename,
                                              .xShadowName = pool_shadow_name,
                                              .xBestIndex = pool_best_index,
                                              .xOpen = pool_cursor_open,
                                              .xClose = pool_cursor_close,
                                              .xFilter = pool_cursor_filter,
                                              .xNext = pool_cursor_next,
                                              .xEof = pool_cursor_eof,
                                              .xColumn = pool_cursor_column,
                                              .xRowid = pool_cursor_rowid,
                                              .xUpdate = pool_update,
                                              .xBegin = pool_begin,
                                              .xSync = pool_sync,
                                              .xCommit = pool_end_transaction,
                                              .xRollback = pool_end_transaction,
                                              .xSavepoint = pool_savepoint,
                                              .xRelease = pool_release,
                                              .xRollbackTo = pool_rollback_to},
                                             .INTEGRITY_METHOD = pool_integrity};
  TRY(add_pool_module(stores, TYPED_POOL_MODULE, &module.base));
  return add_pool_module(stores, DYNAMIC_POOL_MODULE, &module.base);
}
