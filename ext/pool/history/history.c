#include "pool/history/history.h"

#include "pool/history/log.h"
#include "pool/history/replay.h"
#include "pool/store/access.h"

static int refuse_inside_write(Store *store) {
  if (store->stores->write_depth <= 1) return SQLITE_OK;
  return fail(store->connection, "it cannot be called from inside a hook, a DEFAULT or a CHECK");
}

/*
** A consumed field still has its old value, whose refs are no longer counted. If a step began then,
** undoing it would bring that value back as if they were.
*/
static int refuse_consumed(Store *store) {
  return access_check_none_open(store, true, "no step of the history can begin with an access to");
}

int history_step(Store *store, const Value *label, i64 *number) {
  TRY(refuse_inside_write(store));
  if (store->catalog->count == 0) {
    return fail(store->connection, "database %s has no pool yet; create one first", store->schema);
  }
  TRY(refuse_consumed(store));
  if (!log_is_on(store)) TRY(log_turn_on(store));
  return log_end_step(store, label, number);
}

int history_replay(Store *store, bool is_undo, Value *label) {
  TRY(refuse_inside_write(store));
  if (!log_is_on(store)) return SQLITE_OK;
  TRY(access_check_none_open(store, false, "overlapping access to"));
  Step step;
  TRY(log_find_step(store, !is_undo, &step, label));
  if (!step.number) return SQLITE_OK;
  int rc = replay_step(store, &step, is_undo);
  if (rc == SQLITE_ERROR || (rc & 0xff) == SQLITE_CONSTRAINT) {
    ValueLabel shown;
    error_prefix(store->connection, rc, "step %lld, %s, cannot be %s", step.number,
                 value_label(label, &shown), is_undo ? "undone" : "redone");
  }
  TRY(rc);
  TRY(log_mark_step(store, &step, is_undo));
  Value no_label = value_text("");
  return log_end_step(store, &no_label, &step.number);
}

int history_forget(Store *store, i64 keep, i64 *dropped) {
  assert(keep >= 0);
  *dropped = 0;
  TRY(refuse_inside_write(store));
  if (!log_is_on(store)) return SQLITE_OK;
  if (keep == 0) TRY(log_turn_on(store)); /* so that a history which has lost a table can go */
  TRY(log_forget(store, keep, dropped));
  return keep == 0 ? log_turn_off(store) : SQLITE_OK;
}

int history_restart(Store *store) {
  if (!log_is_on(store)) return SQLITE_OK;
  i64 unused;
  TRY(refuse_consumed(store));
  changes_stop_listening(store, LISTENER_HISTORY);
  TRY(log_end_step(store, NULL, &unused));
  return log_forget(store, 0, &unused);
}
