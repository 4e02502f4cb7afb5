#include "pool/schema/catalog.h"

#include "base/name.h"

Catalog *catalog_retain(Catalog *catalog) {
  catalog->references++;
  return catalog;
}

void catalog_release(Catalog *catalog) {
  assert(!catalog || catalog->references > 0);
  if (!catalog || --catalog->references > 0) return;
  statements_free(catalog->statements);
  for (int i = 0; i < catalog->count; i++)
    pool_free(catalog->at[i]);
  sqlite3_free(catalog->at);
  sqlite3_free(catalog->inverses.at);
  sqlite3_free(catalog);
}

bool catalog_is_storage(const Catalog *catalog, const char *name) {
  static const char *const catalog_tables[] = {
      "copyext_format",   "copyext_pools",     "copyext_families",
      "copyext_accesses", "copyext_steps",     "copyext_changes",
      "copyext_links",    "copyext_overrides", NULL};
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

int catalog_derive(const Catalog *catalog, Pool *pool) {
  const char *parent_name = pool_option(pool, OPTION_EXTENDS);
  const Pool *parent = parent_name ? catalog_find(catalog, parent_name) : NULL;
  if (parent_name && !parent) {
    return fail(catalog->connection, "extends names %s, which is not a pool", parent_name);
  }
  pool->statements = catalog->statements;
  return pool_derive(catalog->connection, pool, parent);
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
  /* Both names may contain dots, so each dot is tried as the separator. */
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
  /* A binary search: the pools are in the order of their ids. */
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
