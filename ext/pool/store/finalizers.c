#include "pool/store/finalizers.h"

#include "base/memory.h"
#include "pool/store/hooks.h"
#include "pool/store/read.h"
#include "pool/store/upkeep.h"

typedef struct Finalization {
  Ref ref;
  Record record;    /* the object's last values; zeroed once the entry has run or is cancelled */
  const Pool *kept; /* the last level that the object keeps, or NULL if it was removed */
} Finalization;

int finalizers_queue(Store *store, const Object *object, const Pool *kept) {
  assert(store->write_depth > 0 && (!kept || pool_is_a(object->type, kept)));
  TRY(upkeep_catch_up(store));
  Record record;
  int rc = object_load(store, object, &record);
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(&store->finalizers);
  if (rc == SQLITE_OK) {
    store->finalizers.at[store->finalizers.count++] = (Finalization){object->ref, record, kept};
  } else {
    record_clear(&record);
  }
  return rc;
}

static int finalize(Store *store, const Finalization *removed) {
  TRY(upkeep_catch_up(store));
  /* The object is back if the statement that removed it failed, and a hook caught the error. */
  Object object;
  TRY(object_find(store, removed->ref, &object));
  if (object.type && !removed->kept) return SQLITE_OK;
  for (const Pool *level = removed->record.type; level != removed->kept; level = level->parent) {
    if (object.type && pool_is_a(object.type, level)) break;
    if (!pool_option(level, OPTION_ON_REMOVE)) continue;
    TRY(hook_run(store, level, OPTION_ON_REMOVE, &(HookRow){removed->ref, &removed->record}));
  }
  return SQLITE_OK;
}

/* An object's index in the queue. */
typedef struct QueuedRef {
  Ref ref;
  int index;
} QueuedRef;

/*
** Looks at the entries from index FIRST on. If an object is queued twice, its first removal was
** undone, so the earlier entry is cancelled. QUEUED has the objects that previous calls saw.
*/
static int cancel_repeated(Store *store, RefMap *queued, int first) {
  for (int i = first; i < store->finalizers.count; i++) {
    if (store->finalizers.at[i].kept) continue;
    QueuedRef *earlier;
    bool added;
    TRY(REF_MAP_ADD(queued, store->finalizers.at[i].ref, &earlier, &added));
    if (!added) record_clear(&store->finalizers.at[earlier->index].record);
    earlier->index = i;
  }
  return SQLITE_OK;
}

int finalizers_run(Store *store) {
  if (store->finalizers.count == 0 || store->finalizers.running) return SQLITE_OK;
  int rc = SQLITE_OK;
  RefMap queued = {0};
  store->finalizers.running = true;
  for (int i = 0; i < store->finalizers.count && rc == SQLITE_OK; i++) {
    int count = store->finalizers.count;
    Finalization removed = store->finalizers.at[i]; /* the queue may move as it grows */
    store->finalizers.at[i] = (Finalization){0};
    if (removed.record.type) rc = finalize(store, &removed);
    record_clear(&removed.record);
    if (rc == SQLITE_OK) rc = cancel_repeated(store, &queued, count);
  }
  store->finalizers.running = false;
  finalizers_cancel(store, 0);
  ref_map_clear(&queued);
  return rc;
}

void finalizers_cancel(Store *store, int count) {
  while (store->finalizers.count > count) {
    record_clear(&store->finalizers.at[--store->finalizers.count].record);
  }
}
