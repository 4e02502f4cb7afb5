#include "pool/store/pools.h"

#include "pool/schema/catalog_load.h"
#include "pool/store/access.h"
#include "pool/store/boundary.h"
#include "pool/store/changes.h"
#include "pool/store/commit_guard.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/internal/slots.h"
#include "pool/store/lost_tables.h"
#include "pool/store/objects.h"
#include "pool/store/origins.h"
#include "pool/store/ref_indexes.h"
#include "pool/store/storage_format.h"
#include "pool/store/write.h"

int pools_find(Store *store, const char *name, const Pool **pool) {
  *pool = catalog_find(store->catalog, name);
  if (*pool) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                   "it is missing from %s.copyext_pools; a dump must include the copyext_ tables",
                   store->schema);
}

/* OWN_DEPTH is how often the caller has entered STORE. Any more means that a call is under way. */
static int pools_begin_change(Store *store, int own_depth) {
  assert(store->depth >= own_depth);
  if (store->depth > own_depth) {
    return fail(store->connection, "no pool can be created, changed or dropped from inside a hook");
  }
  store_release_snapshot(store);
  store->catalog_is_stale = true;
  return SQLITE_OK;
}

/*
** Fits a new pool in with the others. The whole catalog is loaded only if some pool may have an
** INVERSE or `history = no`: see catalog_load_ancestors.
*/
static int relate_new_pool(Store *store, const Pool *pool) {
  Ints may_relate;
  TRY(statement_run(store->statements,
                    SQL("SELECT 1 FROM \"%w\".copyext_format CROSS JOIN \"%w\".copyext_pools"
                        " WHERE version > 1 AND (instr(upper(declaration), 'INVERSE')"
                        " OR instr(upper(declaration), 'HISTORY'))",
                        store->schema, store->schema),
                    NULL, &may_relate));
  if (!may_relate.at[0]) return ref_indexes_create(pool);
  Catalog *catalog;
  TRY(catalog_load(store->connection, store->schema, &catalog));
  int rc = boundary_check_declared(catalog);
  if (rc == SQLITE_OK) rc = ref_indexes_update(catalog);
  catalog_release(catalog);
  return rc;
}

int pools_create(Store *store, const Catalog *ancestors, Pool *pool, const char *declaration) {
  TRY(pools_begin_change(store, 0));
  sqlite3 *db = store->connection->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = shadow_create(ancestors, pool, declaration);
  if (rc == SQLITE_OK) rc = storage_format_raise(store, pool->declaration.format);
  if (rc == SQLITE_OK) rc = relate_new_pool(store, pool);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}

static bool declaration_names(const Pool *other, const Pool *pool) {
  for (int i = 0; i < other->declaration.fields.count; i++) {
    if (other->declaration.fields.at[i].target == pool) return true;
  }
  return other->parent == pool;
}

int pools_rename(Store *store, const Pool *pool, const char *name) {
  TRY(pools_begin_change(store, 1));
  for (int i = 0; i < store->catalog->count; i++) {
    const Pool *other = store->catalog->at[i];
    if (!declaration_names(other, pool)) continue;
    return fail(store->connection, "it cannot be renamed, since the declaration of %s names it",
                other->name);
  }
  for (int i = 0; i < store->catalog->inverses.count; i++) {
    const Field *inverse = store->catalog->inverses.at[i];
    if (sqlite3_stricmp(inverse->target_name, name) != 0) continue;
    return fail(store->connection, "it cannot become %s while %s is an INVERSE of that pool", name,
                inverse->label);
  }
  TRY(access_check_none(store, pool));
  return shadow_rename(pool, name);
}

int pools_set_declaration(const Pool *pool, const char *declaration) {
  return statement_execute(pool_connection(pool),
                           "UPDATE \"%w\".copyext_pools SET declaration = %Q WHERE id = %lld",
                           pool->schema, declaration, pool->id);
}

/* Whether POOL's objects must be removed one by one, or can simply go with their tables. */
static bool removal_has_effects(const Pool *pool) {
  for (int i = 0; i < pool->field_count; i++) {
    const Field *field = pool->fields[i];
    if ((field->kind == FIELD_STRONG || field->has_inverse) && field->target != pool) return true;
  }
  for (int i = 0; i < pool->cleared_from.count; i++) {
    if (pool->cleared_from.at[i]->owner != pool) return true;
  }
  return pool->parent || pool->has_finalizer || pool_option(pool, OPTION_ON_CHANGE);
}

static int remove_all_objects(void *argument) {
  Store *store = argument;
  const Pool *pool = store->dropping;
  for (Ints row = {{0}};;) {
    TRY(statement_run(pool->statements,
                      SQL("SELECT min(ref) FROM %s WHERE ref > ?1", pool->shadow[SHADOW_ROWS]),
                      INTS(row.at[0]), &row));
    if (row.at[0] == 0) return SQLITE_OK;
    TRY(object_remove_ref(store, row.at[0], NULL));
  }
}

static int empty_pool(Store *store, const Pool *pool) {
  bool is_damaged;
  TRY(pool_has_lost_tables(pool, &is_damaged));
  if (is_damaged) {
    changes_ignore(store, pool); /* a listener would read the tables that are lost */
    return lost_tables_empty_pool(store, pool);
  }
  if (removal_has_effects(pool)) TRY(store_write_in_place(store, remove_all_objects, store));
  return pool->parent ? SQLITE_OK : slots_retire_all(pool);
}

int pools_drop(Store *store, const Pool *pool) {
  TRY(pools_begin_change(store, 1));
  if (pool->has_subtypes) {
    return fail_with(store->connection, SQLITE_CONSTRAINT, "it has subtypes; drop them first");
  }
  TRY(commit_guard_prepare_drop(store, pool));
  sqlite3 *db = store->connection->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  store->dropping = pool;
  int rc = changes_before_redeclaring(store);
  if (rc == SQLITE_OK) rc = empty_pool(store, pool);
  if (rc == SQLITE_OK) rc = origins_forget_pool(store, pool);
  store->dropping = NULL;
  sqlite3_set_last_insert_rowid(db, last_rowid);
  TRY(rc);
  if (pool->has_inverse_fields) TRY(ref_indexes_drop_unused(store->catalog, pool));
  return shadow_drop(pool);
}
