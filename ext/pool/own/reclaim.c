#include "pool/own/reclaim.h"

#include "base/copy_map.h"
#include "pool/own/object_set.h"
#include "pool/store/access.h"
#include "pool/store/find.h"

int reclaim_graph(Store *store, Ref root, i64 *count) {
  ObjectSet set = object_set_new(store, SET_OWNED);
  int rc = object_set_add(&set, root);
  if (rc == SQLITE_OK) rc = object_set_count_holders(&set);
  object_set_force_removal(&set, root);
  if (rc == SQLITE_OK) rc = object_set_remove_unheld(&set, count);
  object_set_clear(&set);
  return rc;
}

static int add_member(void *set, Ref ref) {
  return object_set_add(set, ref);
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

/*
** The set is all objects that are not manual. So a holder outside it is a manual object or a
** retain, and manual objects need not be read to find what they hold.
*/
static int collect(Store *store, ObjectSet *set, i64 *count) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (!pool->parent && pool->lifetime != LIFE_MANUAL)
      TRY(objects_visit_refs(pool, add_member, set));
  }
  TRY(object_set_count_holders(set));
  TRY(access_visit(store, protect_accessed, set));
  if (store->copy) TRY(protect_running_copy(set, store->copy));
  return object_set_remove_unheld(set, count);
}

int reclaim_garbage(Store *store, i64 *count) {
  ObjectSet set = object_set_new(store, SET_GIVEN);
  int rc = collect(store, &set, count);
  object_set_clear(&set);
  return rc;
}
