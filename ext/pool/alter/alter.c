/* pool_alter drops and creates tables, so it works under a savepoint: see base/savepoint.h. */
#include "pool/alter/alter.h"

#include "base/rollback_guard.h"
#include "base/savepoint.h"
#include "pool/alter/redeclare.h"
#include "pool/store/boundary.h"
#include "pool/store/changes.h"
#include "pool/store/commit_guard.h"
#include "pool/store/hooks.h"
#include "pool/store/origins.h"
#include "pool/store/overrides.h"
#include "pool/store/pools.h"
#include "pool/store/rebuild.h"
#include "pool/store/recount.h"
#include "pool/store/ref_indexes.h"
#include "pool/store/storage_format.h"
#include "pool/store/upkeep.h"
#include "pool/store/write.h"

typedef struct Alteration {
  Store *store;
  const Value *name; /* of the pool */
  const char *request;
  Redeclaration plan;
  Recount recount;
} Alteration;

/*
** Updates the holder counts, and what ON REMOVE and INVERSE derive. As in any write, an object that
** loses its last holder is freed.
*/
static int recount_objects(void *argument) {
  const Alteration *alteration = argument;
  Store *store = alteration->store;
  const Field *after = redeclaration_field(&alteration->plan);
  const Pool *pool;
  TRY(pools_find(store, alteration->plan.at->before->name, &pool));
  TRY(recount_finish(store, after ? pool->fields[after->index] : NULL, &alteration->recount));
  const Field *before = alteration->plan.change.field;
  if (after && alteration->plan.change.kind != CHANGE_RENAME_FIELD) {
    TRY(upkeep_note_field(store, pool->fields[after->index], before && before->inverse_name));
  }
  bool became_unique =
      pool->lifetime == LIFE_UNIQUE && alteration->plan.at->before->lifetime != LIFE_UNIQUE;
  return became_unique ? recount_check_unique(store, pool->root) : SQLITE_OK;
}

static int refuse_outdated_hooks(const Alteration *alteration) {
  const Redeclaration *plan = &alteration->plan;
  const Catalog *catalog = plan->catalog;
  const Pool *pool = plan->at->before;
  for (int i = 0; i < catalog->count; i++) {
    const Pool *level = catalog->at[i];
    if (!pool_is_a(level, pool) && !pool_is_a(pool, level)) continue;
    for (Option hook = OPTION_ON_COPY; hook <= OPTION_LAST_HOOK; hook++) {
      if (!pool_option(level, hook)) continue;
      TRY(hook_check_renamed(alteration->store, level, hook, plan->change.field,
                             redeclaration_field(plan)));
    }
  }
  return SQLITE_OK;
}

static int alter_under_old_catalog(Alteration *alteration) {
  Store *store = alteration->store;
  Redeclaration *plan = &alteration->plan;
  const Pool *pool;
  store_release_snapshot(store);
  TRY(catalog_pool(store->catalog, alteration->name, &pool));
  TRY(commit_guard_prepare_drop(store, pool));
  TRY(redeclaration_plan(plan, store->catalog, pool, alteration->request));
  for (int i = plan->reshaped; i < plan->count; i++)
    TRY(commit_guard_prepare_drop(store, plan->at[i].before));
  TRY(recount_begin(store, plan->change.field, redeclaration_field(plan), &alteration->recount));
  TRY(storage_format_raise(store, plan->at->after->declaration.format));
  if (plan->change.field && origins_are_stored(store)) {
    TRY(overrides_redeclare(store, plan->change.field, redeclaration_field(plan)));
  }
  return redeclaration_drop_tables(plan);
}

static int alter_under_new_catalog(Alteration *alteration) {
  Store *store = alteration->store;
  const Redeclaration *plan = &alteration->plan;
  store_release_snapshot(store);
  TRY(redeclaration_create_tables(plan));
  store->redeclaring = false;
  if (plan->change.kind == CHANGE_RENAME_FIELD) TRY(refuse_outdated_hooks(alteration));
  TRY(changes_before_redeclaring(store));
  TRY(boundary_check_declared(store->catalog));
  if (plan->at->before->is_unrecorded != plan->at->after->is_unrecorded) {
    TRY(boundary_check_stored(store));
  }
  ChangeKind kind = plan->change.kind;
  TRY(rebuild_storage(
      &(Rebuild){plan->at->before, plan->at->after,
                 .dropped = kind == CHANGE_DROP_FIELD ? plan->change.field : NULL,
                 .added = kind == CHANGE_ADD_FIELD ? redeclaration_field(plan) : NULL}));
  TRY(ref_indexes_update(store->catalog));
  return store_write_in_place(store, recount_objects, alteration);
}

static int alter_in_two_halves(Alteration *alteration) {
  Store *store = alteration->store;
  TRY(store_enter(store));
  int rc = alter_under_old_catalog(alteration);
  store_leave(store);
  TRY(rc);
  TRY(store_enter(store));
  rc = alter_under_new_catalog(alteration);
  store_leave(store);
  return rc;
}

static int refuse_other_statements(Connection *connection) {
  return fail(connection, "it cannot run while anything else reads or writes; finish other "
                          "statements, and call it alone: SELECT pool_alter(...)");
}

static int alter_in_savepoint(void *argument) {
  Alteration *alteration = argument;
  Store *store = alteration->store;
  int rc = rebuild_check_possible(store->connection, store->schema);
  if (rc == SQLITE_LOCKED) return refuse_other_statements(store->connection);
  TRY(rc);
  store->redeclaring = true;
  rc = alter_in_two_halves(alteration);
  store->redeclaring = false;
  redeclaration_clear(&alteration->plan);
  recount_clear(&alteration->recount);
  return rc;
}

int alter_pool(Store *store, const Value *name, const char *request) {
  Connection *connection = store->connection;
  if (store->depth > 0 || !savepoint_is_possible(connection))
    return refuse_other_statements(connection);
  int rc = savepoint_run(connection, alter_in_savepoint, &(Alteration){store, name, request});
  store->catalog_is_stale = true;
  return rc;
}
