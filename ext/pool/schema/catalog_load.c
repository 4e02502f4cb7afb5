#include "pool/schema/catalog_load.h"

#include "base/memory.h"
#include "pool/schema/ref_fields.h"
#include "pool/schema/table_check.h"

/*
** How many more statements the cache keeps for each pool. It is more than the usual calls on one
** pool need, so a program that uses many pools in turn prepares none twice.
*/
enum { STATEMENTS_OF_A_POOL = 50 };

static int check_format(Connection *connection, const char *schema) {
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(connection, &stmt, "SELECT version FROM \"%w\".copyext_format", schema);
  i64 version = statement_next(connection, stmt, &rc) ? sqlite3_column_int64(stmt, 0) : 0;
  sqlite3_finalize(stmt);
  TRY(rc);
  if (version < STORAGE_FORMAT_1) {
    return fail_with(connection, SQLITE_CORRUPT_VTAB, "%s.copyext_format holds no version", schema);
  }
  if (version <= STORAGE_FORMAT_NEWEST) return SQLITE_OK;
  return fail(connection,
              "the pools of %s are in storage format %lld, and this copyext reads up to format %d; "
              "load a newer copyext",
              schema, version, STORAGE_FORMAT_NEWEST);
}

int catalog_check_format(Connection *connection, const char *schema) {
  bool installed;
  TRY(catalog_has_plain_table(connection, schema, "copyext_format", &installed));
  return installed ? check_format(connection, schema) : SQLITE_OK;
}

static int join_family(Catalog *catalog, Pool *pool, i64 family) {
  bool fits = pool->parent ? family == pool->parent->family
                           : family >= 1 && family <= REF_LAST_FAMILY && !catalog->roots[family];
  if (!fits || pool->first_slot < 1 || pool->id < 1) {
    return fail(catalog->connection, "its id or its family number is wrong");
  }
  pool->family = (int)family;
  if (pool->parent) {
    catalog->at[pool->parent->index]->has_subtypes = true;
  } else {
    catalog->roots[family] = pool;
  }
  return SQLITE_OK;
}

/* The start of a query on copyext_pools. Its two %w both take the schema's name. */
#define SELECT_POOLS                                                                               \
  "SELECT coalesce(name, ''), coalesce(module, ''), coalesce(declaration, ''), p.id, family,"      \
  " first_slot FROM \"%w\".copyext_pools AS p"                                                     \
  " LEFT JOIN \"%w\".copyext_families AS f ON f.id = p.family"

static int load_ancestors(Catalog *catalog, const Pool *pool, int levels);

/* Adds the pool in ROW, a row of SELECT_POOLS, after loading up to LEVELS of its ancestors. */
static int load_pool(Catalog *catalog, const char *schema, sqlite3_stmt *row, int levels) {
  Connection *connection = catalog->connection;
  const char *name = (const char *)sqlite3_column_text(row, 0);
  const char *module = (const char *)sqlite3_column_text(row, 1);
  const char *declaration = (const char *)sqlite3_column_text(row, 2);
  if (!name || !module || !declaration) return SQLITE_NOMEM;
  Pool *pool;
  int rc = pool_parse(connection, schema, name, module, declaration, &pool);
  if (rc == SQLITE_OK) rc = load_ancestors(catalog, pool, levels);
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(catalog);
  if (rc == SQLITE_OK && (catalog->count == CATALOG_MOST_POOLS || catalog_find(catalog, name))) {
    rc = fail(connection, "it is one too many");
  }
  if (rc == SQLITE_OK) {
    pool->id = sqlite3_column_int64(row, 3);
    pool->first_slot = sqlite3_column_int64(row, 5);
    pool->index = catalog->count;
    rc = catalog_derive(catalog, pool);
  }
  if (rc == SQLITE_OK) rc = join_family(catalog, pool, sqlite3_column_int64(row, 4));
  if (rc == SQLITE_OK) {
    catalog->at[catalog->count++] = pool;
    return rc;
  }
  pool_free(pool);
  if (rc != SQLITE_ERROR) return rc;
  error_prefix(connection, rc, "the row for %s in copyext_pools is damaged", name);
  return SQLITE_CORRUPT_VTAB;
}

/* Loads up to LEVELS ancestors of POOL. The limit stops a cycle of parents in a damaged file. */
static int load_ancestors(Catalog *catalog, const Pool *pool, int levels) {
  const char *parent = pool_option(pool, OPTION_EXTENDS), *schema = pool->schema;
  if (!parent || levels == 0) return SQLITE_OK;
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(catalog->connection, &stmt, SELECT_POOLS " WHERE name = %Q COLLATE NOCASE",
                        schema, schema, parent);
  if (statement_next(catalog->connection, stmt, &rc)) {
    rc = load_pool(catalog, schema, stmt, levels - 1);
  }
  sqlite3_finalize(stmt);
  return rc;
}

static int load_all_pools(Catalog *catalog, const char *schema) {
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(catalog->connection, &stmt, SELECT_POOLS " ORDER BY p.id", schema, schema);
  while (statement_next(catalog->connection, stmt, &rc))
    rc = load_pool(catalog, schema, stmt, 0);
  sqlite3_finalize(stmt);
  TRY(rc);
  statements_keep_more(catalog->statements, STATEMENTS_OF_A_POOL * catalog->count);
  TRY(ref_fields_resolve(catalog));
  return table_check_all(catalog, schema);
}

/* Loads the ancestors of NEW_POOL or, if that is NULL, every pool. */
static int catalog_fill(Catalog *catalog, const char *schema, const Pool *new_pool) {
  Connection *connection = catalog->connection;
  TRY(statements_new(connection, &catalog->statements));
  TRY(catalog_has_plain_table(connection, schema, "copyext_format", &catalog->installed));
  if (!catalog->installed) return SQLITE_OK;
  TRY(check_format(connection, schema));
  /* The catalog's own tables are checked before they are read, and all others afterwards. */
  TRY(table_check_catalog(catalog, schema));
  return new_pool ? load_ancestors(catalog, new_pool, POOL_MOST_LEVELS)
                  : load_all_pools(catalog, schema);
}

static int catalog_new(Connection *connection, const char *schema, const Pool *new_pool,
                       Catalog **loaded) {
  Catalog *catalog = *loaded = memory_zeroed(1, sizeof *catalog);
  if (!catalog) return SQLITE_NOMEM;
  catalog->connection = connection;
  catalog->references = 1;
  int rc = catalog_fill(catalog, schema, new_pool);
  if (rc != SQLITE_OK) {
    catalog_release(catalog);
    *loaded = NULL;
  }
  return rc;
}

int catalog_load(Connection *connection, const char *schema, Catalog **loaded) {
  return catalog_new(connection, schema, NULL, loaded);
}

int catalog_load_ancestors(Connection *connection, const Pool *new_pool, Catalog **loaded) {
  return catalog_new(connection, new_pool->schema, new_pool, loaded);
}
