/*
** Other writers use atomic_run, but that is a running statement, and SQLite drops no table while
** one runs. So pool_alter works under a SAVEPOINT. SQLite refuses a SAVEPOINT while a writer runs,
** so the caller must be a plain SELECT. base/rollback_guard.h covers a failure to roll back.
*/
#include "pool/alter/alter.h"

#include "base/rollback_guard.h"
#include "pool/alter/redeclare.h"
#include "pool/store/commit_guard.h"
#include "pool/store/hooks.h"
#include "pool/store/pools.h"
#include "pool/store/rebuild.h"
#include "pool/store/recount.h"
#include "pool/store/storage_format.h"
#include "pool/store/write.h"

typedef struct Alteration {
  Store *store;
  Redeclaration plan;
  Recount recount;
} Alteration;

/* Updates the holder counts. As in any write, an object that loses its last holder is freed. */
static int recount_objects(void *argument) {
  const Alteration *alteration = argument;
  Store *store = alteration->store;
  const Field *after = redeclaration_field(&alteration->plan);
  const Pool *pool;
  TRY(pools_find(store, alteration->plan.at->before->name, &pool));
  TRY(recount_finish(store, after ? pool->fields[after->index] : NULL, &alteration->recount));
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

static int alter_under_old_catalog(Alteration *alteration, const Value *name, const char *request) {
  Store *store = alteration->store;
  Redeclaration *plan = &alteration->plan;
  const Pool *pool;
  store_release_snapshot(store);
  TRY(catalog_pool(store->catalog, name, &pool));
  TRY(commit_guard_prepare_drop(store, pool));
  TRY(redeclaration_plan(plan, store->catalog, pool, request));
  TRY(recount_begin(store, plan->change.field, redeclaration_field(plan), &alteration->recount));
  TRY(storage_format_raise(store, plan->at->after->declaration.format));
  return redeclaration_drop_tables(plan);
}

static int alter_under_new_catalog(Alteration *alteration) {
  Store *store = alteration->store;
  const Redeclaration *plan = &alteration->plan;
  store_release_snapshot(store);
  TRY(redeclaration_create_tables(plan));
  store->redeclaring = false;
  if (plan->change.kind == CHANGE_RENAME_FIELD) TRY(refuse_outdated_hooks(alteration));
  ChangeKind kind = plan->change.kind;
  TRY(rebuild_storage(
      &(Rebuild){plan->at->before, plan->at->after,
                 .dropped = kind == CHANGE_DROP_FIELD ? plan->change.field : NULL,
                 .added = kind == CHANGE_ADD_FIELD ? redeclaration_field(plan) : NULL}));
  return store_write_in_place(store, recount_objects, alteration);
}

static int alter_in_two_halves(Alteration *alteration, const Value *name, const char *request) {
  Store *store = alteration->store;
  TRY(store_enter(store));
  int rc = alter_under_old_catalog(alteration, name, request);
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

static int alter_in_savepoint(Store *store, const Value *name, const char *request) {
  TRY(rollback_guard_arm(store->connection));
  int rc = rebuild_check_possible(store->connection, store->schema);
  if (rc == SQLITE_LOCKED) return refuse_other_statements(store->connection);
  TRY(rc);
  Alteration alteration = {store};
  store->redeclaring = true;
  rc = alter_in_two_halves(&alteration, name, request);
  store->redeclaring = false;
  redeclaration_clear(&alteration.plan);
  recount_clear(&alteration.recount);
  return rc;
}

/*
** Uses COMMIT where it can: a RELEASE that fails to commit rolls back, yet stays in a transaction.
*/
static int keep_alteration(Connection *connection, bool began_transaction) {
  TRY(rollback_guard_disarm(connection));
  return statement_execute(connection, began_transaction ? "COMMIT" : "RELEASE copyext_alter");
}

/* Whether only the caller runs, and only reads. Undoing a change of schema aborts any others. */
static bool caller_runs_alone(sqlite3 *db) {
  sqlite3_stmt *caller = statement_next_running(db, NULL);
  return sqlite3_stmt_readonly(caller) && !statement_next_running(db, caller);
}

static int undo_by_statements(Connection *connection, bool began_transaction) {
  TRY(rollback_guard_arm(connection));
  if (began_transaction) return statement_execute(connection, "ROLLBACK");
  TRY(statement_execute(connection, "ROLLBACK TO copyext_alter"));
  TRY(rollback_guard_disarm(connection));
  return statement_execute(connection, "RELEASE copyext_alter");
}

/* SQLite may have rolled the whole transaction back already, as it does when the disk is full. */
static int undo_alteration(Connection *connection, bool began_transaction, int rc) {
  if (sqlite3_get_autocommit(connection->db)) return rc;
  int undo_rc = undo_by_statements(connection, began_transaction);
  if (undo_rc == SQLITE_OK) return rc;
  rollback_guard_roll_back(connection);
  if (rc != SQLITE_INTERRUPT) return undo_rc;
  error_clear(connection); /* the interrupt may have come before the savepoint */
  return rc;
}

int alter_pool(Store *store, const Value *name, const char *request) {
  Connection *connection = store->connection;
  sqlite3 *db = connection->db;
  if (store->depth > 0 || !caller_runs_alone(db)) return refuse_other_statements(connection);
  bool began_transaction = sqlite3_get_autocommit(db);
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  TRY(rollback_guard_disarm(connection));
  int rc = statement_execute(connection, "SAVEPOINT copyext_alter");
  /* A progress handler can stop a statement that has already taken effect. */
  bool may_have_begun = rc == SQLITE_OK || rc == SQLITE_INTERRUPT;
  if (rc == SQLITE_OK) rc = alter_in_savepoint(store, name, request);
  if (rc == SQLITE_OK) rc = keep_alteration(connection, began_transaction);
  if (rc != SQLITE_OK && may_have_begun) rc = undo_alteration(connection, began_transaction, rc);
  rollback_guard_free(connection);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  store->catalog_is_stale = true;
  return rc;
}
