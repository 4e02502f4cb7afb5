#include "pool/schema/catalog.h"

#include "base/memory.h"
#include "base/name.h"
#include "pool/schema/trust.h"

/*
** SQLite writes these prefixes itself. It checks each row's type and name against its SQL, but in
** any case and as a BLOB too, so they are compared here in the same way.
*/
#define SCHEMA_TYPE "lower(CAST(type AS TEXT))"
#define IS_TABLE_OR_VIEW SCHEMA_TYPE " IN ('table', 'view')"
#define IS_NOT_ORDINARY "substr(CAST(sql AS TEXT), 1, 13) IS NOT 'CREATE TABLE '"
#define IS_VIRTUAL_TABLE "(" SCHEMA_TYPE " = 'table' AND " IS_NOT_ORDINARY ")"

/* More than the usual calls on one pool need, so that going round many pools prepares none twice.
 */
enum { STATEMENTS_OF_A_POOL = 50 };

Catalog *catalog_retain(Catalog *catalog) {
  catalog->references++;
  return catalog;
}

void catalog_release(Catalog *catalog) {
  if (!catalog || --catalog->references > 0) return;
  statements_free(catalog->statements);
  for (int i = 0; i < catalog->count; i++)
    pool_free(catalog->at[i]);
  sqlite3_free(catalog->at);
  sqlite3_free(catalog);
}

int catalog_has_plain_table(Connection *connection, const char *schema, const char *name,
                            bool *exists) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT " IS_VIRTUAL_TABLE " FROM \"%w\".sqlite_schema"
                             " WHERE CAST(name AS TEXT) = %Q COLLATE NOCASE AND " IS_TABLE_OR_VIEW,
                             schema, name);
  *exists = statement_next(connection, stmt, &rc);
  if (*exists && sqlite3_column_int(stmt, 0)) {
    rc = fail(connection, "%s is a virtual table, where an ordinary table or a view must be", name);
  }
  sqlite3_finalize(stmt);
  return rc;
}

bool catalog_is_storage(const Catalog *catalog, const char *name) {
  static const char *const catalog_tables[] = {"copyext_format", "copyext_pools",
                                               "copyext_families", "copyext_accesses", NULL};
  if (name_index(catalog_tables, name, (int)strlen(name)) >= 0) return true;
  const char *suffix = strrchr(name, '_');
  for (int i = 0; suffix && i < catalog->count; i++) {
    const Pool *pool = catalog->at[i];
    if (!name_matches(pool->name, name, (int)(suffix - name))) continue;
    for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
      if (pool->shadow[shadow] && sqlite3_stricmp(suffix + 1, shadow_suffix(shadow)) == 0)
        return true;
    }
  }
  return false;
}

static bool is_hook_table(const Catalog *catalog, const char *name) {
  for (int i = 0; i < catalog->count; i++) {
    for (Option hook = OPTION_ON_COPY; hook <= OPTION_ON_REMOVE; hook++) {
      if (sqlite3_stricmp(pool_option(catalog->at[i], hook), name) == 0) return true;
    }
  }
  return false;
}

/* The feed's name may have a suffix: see builtin_table.h. */
static bool is_used_builtin(const char *name) {
  return sqlite3_strlike("copyext\\_feed%", name, '\\') == 0 ||
         sqlite3_stricmp(name, "json_each") == 0;
}

/* ROW has the name and SQL of a table or view, and whether it is not an ordinary table. */
static int examine_table(const Catalog *catalog, const char *schema, sqlite3_stmt *row) {
  Connection *connection = catalog->connection;
  Value name, sql;
  TRY(value_view_column(row, 0, &name));
  TRY(value_view_column(row, 1, &sql));
  if (name.type != SQLITE_TEXT || sql.type != SQLITE_TEXT) return SQLITE_OK;
  bool is_storage = catalog_is_storage(catalog, name.bytes);
  if (sqlite3_column_int(row, 2)) {
    if (!is_storage && !is_used_builtin(name.bytes)) return SQLITE_OK;
    return fail_with(connection, SQLITE_CORRUPT_VTAB, "%s %s", name.bytes,
                     is_storage ? "is not an ordinary table" : "hides the built-in table");
  }
  if (!is_storage && !is_hook_table(catalog, name.bytes)) return SQLITE_OK;
  int rc = trust_check_table(connection, schema, sql.bytes);
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "%s", name.bytes);
  return rc;
}

#define EVERY_NAME "1"
#define NAME_BEGINS_COPYEXT "CAST(name AS TEXT) COLLATE NOCASE BETWEEN 'copyext_' AND 'copyext`'"

/*
** A file could otherwise put a virtual table, or a view that never ends, where our tables go. The
** condition NAMES picks the tables to look at.
*/
static int refuse_substitute_tables(const Catalog *catalog, const char *schema, const char *names) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(catalog->connection, &stmt,
                             "SELECT CAST(name AS TEXT), CAST(sql AS TEXT), " IS_NOT_ORDINARY
                             " FROM \"%w\".sqlite_schema WHERE %s AND " IS_TABLE_OR_VIEW,
                             schema, names);
  while (statement_next(catalog->connection, stmt, &rc))
    rc = examine_table(catalog, schema, stmt);
  sqlite3_finalize(stmt);
  return rc;
}

static int check_format(Connection *connection, const char *schema) {
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(connection, &stmt, "SELECT version FROM \"%w\".copyext_format", schema);
  i64 version = statement_next(connection, stmt, &rc) ? sqlite3_column_int64(stmt, 0) : 0;
  sqlite3_finalize(stmt);
  if (rc != SQLITE_OK || version == STORAGE_FORMAT) return rc;
  if (version < STORAGE_FORMAT) {
    return fail_with(connection, SQLITE_CORRUPT_VTAB, "%s.copyext_format holds no version", schema);
  }
  return fail(connection,
              "the pools of %s are in storage format %lld, and this copyext reads up to format %d; "
              "load a newer copyext",
              schema, version, STORAGE_FORMAT);
}

int catalog_derive(const Catalog *catalog, Pool *pool) {
  const char *parent_name = pool_option(pool, OPTION_EXTENDS);
  const Pool *parent = parent_name ? catalog_find(catalog, parent_name) : NULL;
  if (parent_name && !parent) {
    return fail(catalog->connection, "extends names %s, which is not a pool", parent_name);
  }
  pool->statements = catalog->statements;
  return pool_derive(catalog->connection, pool, parent);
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

/* The rows of copyext_pools that the rest of the statement picks. It takes the schema twice. */
#define SELECT_POOLS                                                                               \
  "SELECT coalesce(name, ''), coalesce(module, ''), coalesce(declaration, ''), p.id, family,"      \
  " first_slot FROM \"%w\".copyext_pools AS p"                                                     \
  " LEFT JOIN \"%w\".copyext_families AS f ON f.id = p.family"

static int load_ancestors(Catalog *catalog, const Pool *pool, int levels);

/* Adds the pool in ROW, which is of SELECT_POOLS, after loading up to LEVELS of its ancestors. */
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

/* LEVELS ends a circle of parents in a damaged file. */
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
  for (int i = 0; i < catalog->count; i++) {
    Declaration *declaration = &catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      Field *field = &declaration->fields.at[j];
      if (field->target_name) field->target = catalog_find(catalog, field->target_name);
    }
  }
  return refuse_substitute_tables(catalog, schema, EVERY_NAME);
}

/* Loads the ancestors of NEW_POOL or, if that is NULL, every pool. */
static int catalog_fill(Catalog *catalog, const char *schema, const Pool *new_pool) {
  Connection *connection = catalog->connection;
  TRY(statements_new(connection, &catalog->statements));
  TRY(catalog_has_plain_table(connection, schema, "copyext_format", &catalog->installed));
  if (!catalog->installed) return SQLITE_OK;
  TRY(check_format(connection, schema));
  /* The catalog's own tables, before they are read. */
  TRY(refuse_substitute_tables(catalog, schema, NAME_BEGINS_COPYEXT));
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

const Pool *catalog_find(const Catalog *catalog, const char *name) {
  for (int i = 0; i < catalog->count; i++) {
    if (sqlite3_stricmp(catalog->at[i]->name, name) == 0) return catalog->at[i];
  }
  return NULL;
}

static const Pool *catalog_match(const Catalog *catalog, const char *typed, int size) {
  for (int i = 0; i < catalog->count; i++) {
    if (name_matches(catalog->at[i]->name, typed, size)) return catalog->at[i];
  }
  return NULL;
}

int catalog_pool(const Catalog *catalog, const Value *name, const Pool **pool) {
  *pool = NULL;
  if (name->type == SQLITE_TEXT) {
    *pool = catalog_find(catalog, name->bytes);
    if (!*pool) *pool = catalog_match(catalog, name->bytes, name->size);
  }
  ValueLabel label;
  if (!*pool) return fail(catalog->connection, "no such pool: %s", value_label(name, &label));
  return SQLITE_OK;
}

int catalog_field(const Catalog *catalog, const Value *name, const Pool **pool,
                  const Field **field) {
  const Pool *named = NULL;
  Value rest = {0};
  /* Either name may hold dots of its own, so each dot gets its turn. */
  for (int dot = 0; name->type == SQLITE_TEXT && dot < name->size; dot++) {
    *pool = name->bytes[dot] == '.' ? catalog_match(catalog, name->bytes, dot) : NULL;
    if (!*pool) continue;
    if ((*pool)->dynamic) {
      return fail(catalog->connection, "pool %s is dynamic, and has no fields to name",
                  (*pool)->name);
    }
    named = *pool;
    rest = value_text(name->bytes + dot + 1);
    TRY(pool_find_field(named, &rest, field));
    if (*field) return SQLITE_OK;
  }
  *pool = named;
  if (named) return pool_field(named, &rest, field);
  ValueLabel label;
  return fail(catalog->connection, "%s does not name a pool and a field, as 'node.children' does",
              value_label(name, &label));
}

int catalog_type(const Catalog *catalog, const Pool *root, i64 code, const Pool **type) {
  *type = root;
  if (code == 0) return SQLITE_OK;
  for (int low = root->index + 1, high = catalog->count; low < high;) {
    int middle = low + (high - low) / 2;
    const Pool *pool = catalog->at[middle];
    if (pool->id == code && pool->root == root) {
      *type = pool;
      return SQLITE_OK;
    }
    if (pool->id < code) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  *type = NULL;
  return fail_with(catalog->connection, SQLITE_CORRUPT_VTAB,
                   "an object of pool %s has the unknown type %lld", root->name, code);
}
