#include "pool/store/internal/layout.h"

#include "base/name.h"
#include "base/token.h"
#include "pool/store/internal/shadow.h"

/* Under PRAGMA full_column_names, SQLite puts "table." in front. */
static bool column_is_named(const char *found, const char *table, const char *name) {
  size_t size = strlen(table);
  if (sqlite3_stricmp(found, name) == 0) return true;
  return sqlite3_strnicmp(found, table, (int)size) == 0 && found[size] == '.' &&
         sqlite3_stricmp(found + size + 1, name) == 0;
}

static int compare_columns(Connection *connection, sqlite3_stmt *stmt, const char *table,
                           const char *const *names) {
  int i = 0;
  for (; i < sqlite3_column_count(stmt); i++) {
    const char *found = sqlite3_column_name(stmt, i);
    if (!found) return SQLITE_NOMEM;
    if (!names[i]) return fail(connection, "%s has the extra column %s", table, found);
    if (column_is_named(found, table, names[i])) continue;
    return fail(connection, "%s has the column %s where %s should be", table, found, names[i]);
  }
  return names[i] ? fail(connection, "%s lacks the column %s", table, names[i]) : SQLITE_OK;
}

/* NAMES ends with NULL. */
static int check_columns(Connection *connection, const char *schema, const char *table,
                         const char *const *names) {
  sqlite3_stmt *stmt;
  TRY(statement_prepare(connection, &stmt, "SELECT * FROM \"%w\".\"%w\"", schema, table));
  int rc = compare_columns(connection, stmt, table, names);
  sqlite3_finalize(stmt);
  return rc;
}

int layout_check_catalog(Connection *connection, const char *schema, int table) {
  assert(table >= 0 && table < LAYOUT_CATALOG_TABLES);
  static const struct {
    const char *name, *columns[6];
  } tables[LAYOUT_CATALOG_TABLES] = {
      {"copyext_format", {"version"}},
      {"copyext_pools", {"id", "name", "module", "family", "declaration"}},
      {"copyext_families", {"id", "first_slot", "watermark"}},
      {"copyext_accesses", {"id", "ref", "family", "field", "kind"}}};
  return check_columns(connection, schema, tables[table].name, tables[table].columns);
}

static const char *const *rows_columns(const Pool *pool, Arena *arena) {
  enum { MOST_BESIDE_FIELDS = 3 };
  const Declaration *own = &pool->declaration;
  const char **names =
      arena_zeroed(arena, MOST_BESIDE_FIELDS + own->fields.count + 1, sizeof *names);
  if (!names) return NULL;
  int count = 0;
  names[count++] = "ref";
  if (!pool->parent) {
    names[count++] = "$type";
    names[count++] = "$held";
  }
  for (int i = 0; i < own->fields.count; i++) {
    if (!own->fields.at[i].list) names[count++] = own->fields.at[i].name;
  }
  return names;
}

static const char *const *shadow_columns(const Pool *pool, Shadow shadow, Arena *arena) {
  static const char *const keyed_items[] = {"holder", "field",    "position", "item",
                                            "key",    "spelling", NULL};
  static const char *const fixed[SHADOW_COUNT][5] = {
      [SHADOW_ITEMS] = {"holder", "field", "position", "item"},
      [SHADOW_FREE] = {"ref"},
      [SHADOW_HOLDERS] = {"ref", "holders", "retains"},
      [SHADOW_NAMES] = {"name", "ref"}};
  if (shadow == SHADOW_ROWS) return rows_columns(pool, arena);
  return shadow == SHADOW_ITEMS && pool->has_keyed_items ? keyed_items : fixed[shadow];
}

int layout_check_shadow(const Pool *pool, Shadow shadow) {
  Connection *connection = pool_connection(pool);
  if (!pool->shadow[shadow]) {
    bool exists;
    TRY(shadow_exists(pool, shadow, &exists));
    if (!exists) return SQLITE_OK;
    return fail(connection, "there is a table %s_%s, which its declaration does not call for",
                pool->name, shadow_suffix(shadow));
  }
  Arena arena = {0};
  const char *table = arena_format(&arena, "%s_%s", pool->name, shadow_suffix(shadow));
  const char *const *names = shadow_columns(pool, shadow, &arena);
  int rc = table && names ? check_columns(connection, pool->schema, table, names) : SQLITE_NOMEM;
  arena_clear(&arena);
  return rc;
}

bool layout_declares_pool(const char *sql) {
  enum { TOKENS_BEFORE_MODULE = 5 }; /* CREATE VIRTUAL TABLE name USING */
  Token module = token_first(sql);
  for (int i = 0; i < TOKENS_BEFORE_MODULE; i++)
    module = token_after(module);
  return name_matches(TYPED_POOL_MODULE, module.text, module.size) ||
         name_matches(DYNAMIC_POOL_MODULE, module.text, module.size);
}
