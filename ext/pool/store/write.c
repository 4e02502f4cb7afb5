#include "pool/store/write.h"

#include "pool/store/changes.h"
#include "pool/store/finalizers.h"
#include "pool/store/holders.h"
#include "pool/store/hooks.h"
#include "pool/store/objects.h"
#include "pool/store/upkeep.h"

/* REF was queued when it lost its last holder, but it may have gained another since. */
static int free_if_unheld(Store *store, Ref ref) {
  const HandedOver *handed = ref_map_find(&store->handed_over, ref);
  if (handed && handed->stays) return SQLITE_OK;
  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type || object.held) return SQLITE_OK;
  TRY(object_remove(store, &object));
  return finalizers_run(store);
}

static int refuse_second_holder(Store *store, Ref ref) {
  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type) return SQLITE_OK;
  Holders holders;
  TRY(holders_read(&object, &holders));
  if (holders.count <= 1) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CONSTRAINT,
                   "%s %lld is unique and would have %lld holders; first take it from its holder "
                   "with pool_move or pool_take",
                   object.type->name, ref, holders.count);
}

/* Frees what has lost its last holder, then refuses a second holder of a unique object. */
static int settle_holders(Store *store) {
  /* Each removal may add to `unheld`. */
  for (int i = 0; i < store->unheld.count; i++)
    TRY(free_if_unheld(store, store->unheld.at[i]));
  store->unheld.count = 0;
  for (int i = 0; i < store->unique_to_check.count; i++)
    TRY(refuse_second_holder(store, store->unique_to_check.at[i]));
  store->unique_to_check.count = 0;
  return SQLITE_OK;
}

static int finish_outermost_write(Store *store) {
  assert(store->write_depth == 1);
  for (;;) {
    TRY(settle_holders(store));
    if (upkeep_is_due(store)) TRY(upkeep_finish(store));
    if (!store->changes.unsettled) return SQLITE_OK;
    TRY(changes_settle(store));
    TRY(finalizers_run(store));
  }
}

typedef struct StoreWrite {
  Store *store;
  Work *work;
  void *argument;
  bool was_unlocked; /* no transaction was open, so the catalog was read without a lock */
} StoreWrite;

static int run_work_and_queues(const StoreWrite *write) {
  Store *store = write->store;
  if (write->was_unlocked) {
    /* Another connection may have changed the schema before the write lock was ours. */
    int rc = store_refresh(store);
    store_release_snapshot(store);
    TRY(rc);
  }
  TRY(write->work(write->argument));
  TRY(finalizers_run(store));
  return store->write_depth == 1 ? finish_outermost_write(store) : upkeep_catch_up(store);
}

static int store_write_nested(void *argument) {
  const StoreWrite *write = argument;
  Store *store = write->store;
  Stores *stores = store->stores;
  assert(store->depth > 0);
  /* Hooks have a limit of their own. This one stops a DEFAULT or CHECK that calls copyext. */
  if (stores->write_depth > HOOK_MOST_DEPTH + 1) {
    return fail(store->connection, "calls nest more than %d deep", HOOK_MOST_DEPTH);
  }
  if (stores->is_replaying) {
    return fail(store->connection, "no pool can be written during an undo or a redo; let the hook "
                                   "skip its writes when \"$replay\" is 1");
  }
  Store *outer = stores->writing;
  int unheld = store->unheld.count, finalizers = store->finalizers.count;
  int loans_in_use = store->loans_in_use.count;
  stores->writing = store;
  stores->write_depth++;
  store->write_depth++;
  Cause cause = changes_set_cause(store, CAUSE_USER);
  int rc = run_work_and_queues(write);
  changes_set_cause(store, cause);
  store->write_depth--;
  stores->write_depth--;
  stores->writing = outer;
  store->loans_in_use.count = loans_in_use;

  /* A hook's function may catch the error, so what this call queued must not outlive it. */
  if (rc != SQLITE_OK) {
    store->unheld.count = unheld;
    finalizers_cancel(store, finalizers);
    upkeep_note_failure(store);
  }
  if (store->write_depth == 0) {
    assert(store->finalizers.count == 0 && !store->finalizers.running);
    ref_list_clear(&store->unheld);
    ref_list_clear(&store->unique_to_check);
    ref_map_clear(&store->handed_over);
    if (store->changes.told) changes_forget(store);
  }
  return rc;
}

int store_write_in_place(Store *store, Work *work, void *argument) {
  store_release_snapshot(store);
  sqlite3 *db = store->connection->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = store_write_nested(&(StoreWrite){store, work, argument});
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}

int store_write_unjournaled(Store *store, Work *work, void *argument) {
  store_release_snapshot(store);
  return atomic_run_unjournaled(store->catalog->statements, store->atomic_target,
                                store_write_nested, &(StoreWrite){store, work, argument});
}

int store_write(Store *store, Work *work, void *argument) {
  /*
  ** With no pool there may be no `atomic_target` table, and WORK has nothing that it could write.
  */
  if (store->catalog->count == 0) return work(argument);
  /* SQLite does not run the busy handler for a reader that starts to write, so stop reading. */
  store_release_snapshot(store);
  bool is_unlocked = sqlite3_txn_state(store->connection->db, store->schema) == SQLITE_TXN_NONE;
  return atomic_run(store->statements, store->atomic_target, store_write_nested,
                    &(StoreWrite){store, work, argument, is_unlocked});
}
