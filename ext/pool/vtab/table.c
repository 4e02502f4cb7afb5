/* The life of a pool's virtual table: CREATE, connect, RENAME, DROP, and its transactions. */
#include "pool/vtab/table.h"

#include "base/memory.h"
#include "base/sqlite_message.h"
#include "pool/dynamic/invariants.h"
#include "pool/schema/catalog_load.h"
#include "pool/store/access.h"
#include "pool/store/check/check.h"
#include "pool/store/pools.h"

static int pool_column_count(const Pool *pool) {
  return 1 + pool->shown_count;
}

/* SQLite's rules for the affinity of a declared TYPE. */
static bool type_is_numeric(const char *type) {
  static const char *const other_types[] = {"%CHAR%", "%CLOB%", "%TEXT%", "%BLOB%", ""};
  for (int i = 0; i < COUNT_OF(other_types); i++) {
    if (sqlite3_strlike(other_types[i], type, 0) == 0)
      return sqlite3_strlike("%INT%", type, 0) == 0;
  }
  return true;
}

static const char *collation_of(const Field *field) {
  return field->collation ? field->collation : "BINARY";
}

/* Whether a plan that was made for COLUMN is right for FIELD. */
static bool column_describes(const PoolColumn *column, const Field *field) {
  return sqlite3_stricmp(column->name, field->name) == 0 && column->searchable == !field->list &&
         column->numeric == type_is_numeric(field->type) &&
         sqlite3_stricmp(column->collation, collation_of(field)) == 0;
}

static int find_matching_pool(const PoolTable *table, const Pool **pool) {
  TRY(pools_find(table->store, table->name, pool));
  bool matches =
      (*pool)->dynamic == table->dynamic && pool_column_count(*pool) == table->column_count;
  for (int i = 1; i < table->column_count && matches; i++)
    matches = column_describes(&table->columns[i], (*pool)->fields[i - 1]);
  if (matches) return SQLITE_OK;
  return fail_with(table->connection, SQLITE_CORRUPT_VTAB,
                   "its declaration differs from the one in copyext_pools");
}

int pool_table_pool(PoolTable *table, const Pool **pool) {
  assert(table->store->depth > 0);
  const Store *store = table->store;
  *pool = table->pool;
  if (*pool && table->catalog_loads == store->catalog_loads) return SQLITE_OK;
  int rc = find_matching_pool(table, pool);
  if (rc == SQLITE_OK) {
    table->pool = *pool;
    table->catalog_loads = store->catalog_loads;
  } else if (table->connection->watches_deserialize && !table->was_outdated) {
    /* A statement from before a deserialize has the old table. SQLite will prepare it again. */
    table->was_outdated = true;
    rc = SQLITE_SCHEMA;
  }
  return rc;
}

int pool_table_result(PoolTable *table, int rc) {
  return error_to_vtab(table->connection, rc, table->name, &table->base);
}

static PoolColumn describe_column(Arena *arena, const Field *field) {
  PoolColumn column = {
      !field->list, type_is_numeric(field->type), field->indexed ? INDEX_LEADING : INDEX_NONE,
      arena_format(arena, "%s", collation_of(field)), arena_format(arena, "%s", field->name)};
  const Declaration *declaration = &field->owner->declaration;
  for (int i = 0; i < declaration->keys.count && column.index != INDEX_UNIQUE; i++) {
    const UniqueKey *key = &declaration->keys.at[i];
    if (key->at[0].field != field) continue;
    if (key->at[0].collation && sqlite3_stricmp(key->at[0].collation, column.collation) != 0)
      continue;
    column.index = key->count == 1 ? INDEX_UNIQUE : INDEX_LEADING;
  }
  return column;
}

static int declare_columns(PoolTable *table, const Pool *pool) {
  Connection *connection = table->connection;
  table->dynamic = pool->dynamic;
  table->column_count = pool_column_count(pool);
  table->columns = arena_zeroed(&table->arena, table->column_count, sizeof *table->columns);
  if (!table->columns) return SQLITE_NOMEM;
  table->columns[0] = (PoolColumn){true, true, INDEX_UNIQUE, "BINARY", "ref"};
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "CREATE TABLE x(ref INTEGER");
  for (int i = 1; i < table->column_count; i++) {
    const Field *field = pool->fields[i - 1];
    table->columns[i] = describe_column(&table->arena, field);
    sqlite3_str_appendf(text, ", %s %s", field->column, field->type);
    if (field->collation) sqlite3_str_appendf(text, " COLLATE \"%w\"", field->collation);
  }
  sqlite3_str_appendall(text, ")");
  char *sql;
  TRY(memory_finish_text(text, &sql));
  int rc = sqlite3_declare_vtab(connection->db, sql);
  /* sqlite3_declare_vtab returns SQLITE_ERROR even for an interrupt. */
  if (rc == SQLITE_ERROR && sqlite_message_is_interrupt(connection->db)) rc = SQLITE_INTERRUPT;
  if (rc != SQLITE_OK) error_from_sqlite(connection, rc);
  sqlite3_free(sql);
  TRY(rc);
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_INNOCUOUS);
  return arena_status(&table->arena);
}

static int create_parsed(PoolTable *table, Pool *pool, const char *declaration) {
  Catalog *ancestors;
  TRY(catalog_load_ancestors(table->store->connection, pool, &ancestors));
  int rc = catalog_derive(ancestors, pool);
  if (rc == SQLITE_OK) rc = declare_columns(table, pool);
  if (rc == SQLITE_OK) rc = pools_create(table->store, ancestors, pool, declaration);
  catalog_release(ancestors);
  return rc;
}

/* Only a subtype needs the catalog in order to connect. */
static int connect_parsed(PoolTable *table, Pool *pool) {
  Store *store = table->store;
  if (!pool_option(pool, OPTION_EXTENDS)) {
    TRY(pool_derive(store->connection, pool, NULL));
    return declare_columns(table, pool);
  }
  TRY(store_enter(store));
  int rc = catalog_derive(store->catalog, pool);
  if (rc == SQLITE_OK) rc = declare_columns(table, pool);
  store_leave(store);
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
  return SQLITE_OK;
}

/* With this method, SQLite also calls xRollbackTo for savepoints from before xBegin. */
static int pool_savepoint(sqlite3_vtab *vtab, int savepoint) {
  PoolTable *table = (PoolTable *)vtab;
  return pool_table_result(table, access_begin_savepoint(table->store, savepoint));
}

static int pool_rollback_to(sqlite3_vtab *vtab, int savepoint) {
  access_note_rollback(((PoolTable *)vtab)->store, savepoint);
  return SQLITE_OK;
}

static int pool_sync(sqlite3_vtab *vtab) {
  PoolTable *table = (PoolTable *)vtab;
  return error_to_vtab(table->connection, access_prepare_commit(table->store), NULL, vtab);
}

static int pool_end_transaction(sqlite3_vtab *vtab) {
  access_end_transaction(((PoolTable *)vtab)->store);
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
                                              .xRollbackTo = pool_rollback_to},
                                             .INTEGRITY_METHOD = pool_integrity};
  TRY(add_pool_module(stores, TYPED_POOL_MODULE, &module.base));
  return add_pool_module(stores, DYNAMIC_POOL_MODULE, &module.base);
}
