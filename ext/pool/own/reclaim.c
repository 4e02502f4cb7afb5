#include "pool/own/reclaim.h"

#include "base/copy_map.h"
#include "pool/own/object_set.h"
#include "pool/store/access.h"

int reclaim_graph(Store *store, Ref root, i64 *count) {
  ObjectSet set = {walk_over(store), SET_OWNED};
  int rc = object_set_add(&set, root);
  if (rc == SQLITE_OK) rc = object_set_count_holders(&set);
  object_set_force_removal(&set, root);
  if (rc == SQLITE_OK) rc = object_set_remove_unheld(&set, count);
  object_set_clear(&set);
  return rc;
}

static int add_family(ObjectSet *set, const Pool *root) {
  sqlite3_stmt *stmt;
  int rc = statement_open(root->statements,
                          SQL("SELECT ref FROM %s ORDER BY ref", root->shadow[SHADOW_ROWS]), &stmt);
  while (statement_next(statements_connection(root->statements), stmt, &rc)) {
    rc = object_set_add(set, sqlite3_column_int64(stmt, 0));
  }
  return statement_close(stmt, rc);
}

static int protect_accessed(void *set, i64 id, Ref ref, const Value *place, AccessKind kind) {
  return object_set_protect_in_use(set, ref);
}

static int protect_running_copy(ObjectSet *set, const CopyMap *map) {
  for (int i = 0; i < map->methods->count(map); i++) {
    CopyPair pair;
    TRY(map->methods->read(map, i, &pair));
    object_set_protect(set, pair.original.integer);
    object_set_protect(set, pair.made.integer);
  }
  return SQLITE_OK;
}

/* Manual objects are never read: a holder that is not in the set is manual, or a retain. */
static int collect(Store *store, ObjectSet *set, i64 *count) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (!pool->parent && pool->lifetime != LIFE_MANUAL) TRY(add_family(set, pool));
  }
  TRY(object_set_count_holders(set));
  TRY(access_visit(store, protect_accessed, set));
  if (store->copy) TRY(protect_running_copy(set, store->copy));
  return object_set_remove_unheld(set, count);
}

int reclaim_garbage(Store *store, i64 *count) {
  ObjectSet set = {walk_over(store), SET_GIVEN};
  int rc = collect(store, &set, count);
  object_set_clear(&set);
  return rc;
}
