#include "own/reclaim.h"

#include "base/copy_map.h"
#include "graph/census.h"
#include "store/access.h"

int reclaim_graph(Store *store, Ref root, i64 *count) {
  Census census = {walk_over(store), CENSUS_OWNED};
  int rc = census_add(&census, root);
  if (rc == SQLITE_OK) rc = census_take(&census);
  census_doom(&census, root);
  if (rc == SQLITE_OK) rc = census_remove_unheld(&census, count);
  census_clear(&census);
  return rc;
}

static int add_family(Census *census, const Pool *root) {
  sqlite3_stmt *stmt;
  int rc = statement_open(root->statements,
                          SQL("SELECT ref FROM %s ORDER BY ref", root->shadow[SHADOW_ROWS]), &stmt);
  while (statement_next(statements_connection(root->statements), stmt, &rc)) {
    rc = census_add(census, sqlite3_column_int64(stmt, 0));
  }
  return statement_close(stmt, rc);
}

static int protect_accessed(void *census, i64 id, Ref ref, const Value *place, AccessKind kind) {
  return census_protect_in_use(census, ref);
}

static int protect_running_copy(Census *census, const CopyMap *map) {
  for (int i = 0; i < map->methods->count(map); i++) {
    CopyPair pair;
    TRY(map->methods->read(map, i, &pair));
    census_protect(census, pair.original.integer);
    census_protect(census, pair.made.integer);
  }
  return SQLITE_OK;
}

/* Manual objects are never read: a holder that is not in the census is manual, or a retain. */
static int collect(Store *store, Census *census, i64 *count) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (!pool->parent && pool->lifetime != LIFE_MANUAL) TRY(add_family(census, pool));
  }
  TRY(census_take(census));
  TRY(access_visit(store, protect_accessed, census));
  if (store->copy) TRY(protect_running_copy(census, store->copy));
  return census_remove_unheld(census, count);
}

int reclaim_garbage(Store *store, i64 *count) {
  Census census = {walk_over(store), CENSUS_GIVEN};
  int rc = collect(store, &census, count);
  census_clear(&census);
  return rc;
}
