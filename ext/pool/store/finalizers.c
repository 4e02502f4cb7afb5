/* The queue of removed objects whose on_remove hooks have yet to run. */
#include "base/memory.h"
#include "pool/store/hooks.h"
#include "pool/store/objects.h"

typedef struct Finalization {
  Ref ref;
  Record record;
  const Pool *kept; /* the level that the object keeps, or NULL if it was removed */
} Finalization;

int hooks_queue_level_finalizers(Store *store, Ref ref, Record *record, const Pool *kept) {
  TRY(ARRAY_RESERVE(&store->finalizers));
  store->finalizers.at[store->finalizers.count++] = (Finalization){ref, *record, kept};
  *record = (Record){0};
  return SQLITE_OK;
}

int hooks_queue_finalizers(Store *store, Ref ref, Record *record) {
  return hooks_queue_level_finalizers(store, ref, record, NULL);
}

static int finalize(Store *store, const Finalization *removed) {
  /* The removal was undone if it was in a statement that failed, and a hook caught the error. */
  Object object;
  TRY(object_find(store, removed->ref, &object));
  if (object.type && !removed->kept) return SQLITE_OK;
  for (const Pool *level = removed->record.type; level != removed->kept; level = level->parent) {
    if (object.type && pool_is_a(object.type, level)) break;
    if (!pool_option(level, OPTION_ON_REMOVE)) continue;
    TRY(hook_run(store, level, OPTION_ON_REMOVE, removed->ref, 0, &removed->record));
  }
  return SQLITE_OK;
}

/*
** An object that joins the queue twice had its first removal undone, so that turn is struck out.
** TURNS has the latest of each object that joined before number FIRST.
*/
static int strike_repeated_turns(Store *store, RefMap *turns, int first) {
  for (int i = first; i < store->finalizers.count; i++) {
    if (store->finalizers.at[i].kept) continue;
    RefEntry *turn;
    bool added;
    TRY(ref_map_add(turns, store->finalizers.at[i].ref, &turn, &added));
    if (!added) record_clear(&store->finalizers.at[turn->value].record);
    turn->value = i;
  }
  return SQLITE_OK;
}

int hooks_run_finalizers(Store *store) {
  if (store->finalizers.count == 0 || store->finalizers.running) return SQLITE_OK;
  int rc = SQLITE_OK;
  RefMap turns = {0};
  store->finalizers.running = true;
  for (int i = 0; i < store->finalizers.count && rc == SQLITE_OK; i++) {
    int count = store->finalizers.count;
    Finalization removed = store->finalizers.at[i]; /* the queue may move as it grows */
    store->finalizers.at[i] = (Finalization){0};
    if (removed.record.type) rc = finalize(store, &removed);
    record_clear(&removed.record);
    if (rc == SQLITE_OK) rc = strike_repeated_turns(store, &turns, count);
  }
  store->finalizers.running = false;
  hooks_cancel_finalizers(store, 0);
  ref_map_clear(&turns);
  return rc;
}

void hooks_cancel_finalizers(Store *store, int count) {
  while (store->finalizers.count > count) {
    record_clear(&store->finalizers.at[--store->finalizers.count].record);
  }
}
