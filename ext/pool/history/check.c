#include "pool/history/check.h"

#include "pool/history/log.h"
#include "pool/store/find.h"

typedef struct HistoryCheck {
  Store *store;
  Step step; /* the one that is being checked, or else the last that was */
  bool undone;
  i64 entries; /* in all the steps so far */
} HistoryCheck;

static int history_fault(const HistoryCheck *check, const char *fault, Ref ref) {
  return fail(check->store->connection, "step %lld of the history %s %lld", check->step.number,
              fault, ref);
}

static int check_entry(void *context, i64 id, const Entry *entry) {
  HistoryCheck *check = context;
  check->entries++;
  if (ref_is_unrecorded(check->store->catalog, entry->ref)) {
    return history_fault(check, "has an entry, despite history = no, for", entry->ref);
  }
  if (entry->kind != ENTRY_ADD && entry->kind != ENTRY_REMOVE) return SQLITE_OK;
  bool is_out = entry->kind == (check->undone ? ENTRY_ADD : ENTRY_REMOVE), is_kept;
  if (is_out != (entry->image.record.type != NULL)) {
    return history_fault(check, is_out ? "lacks the fields of" : "should not have the fields of",
                         entry->ref);
  }
  TRY(restore_slot_is_kept(check->store, entry->ref, &is_kept));
  if (is_kept) return SQLITE_OK;
  if (is_out) return history_fault(check, "has lost the slot of", entry->ref);
  Object object;
  TRY(object_find(check->store, entry->ref, &object));
  return object.type ? SQLITE_OK : history_fault(check, "needs the missing object", entry->ref);
}

static int check_step(void *context, const Step *step, const Value *label, bool undone) {
  HistoryCheck *check = context;
  Connection *connection = check->store->connection;
  i64 earlier = check->entries;
  if (check->undone && !undone) {
    return fail(connection, "step %lld of the history is done, after one that is undone",
                step->number);
  }
  check->step = *step;
  check->undone = undone;
  TRY(log_visit(check->store, step, false, check_entry, check));
  if (check->entries > earlier && step->number > 0 && label->type == SQLITE_TEXT) return SQLITE_OK;
  return fail(connection, "step %lld of the history lacks a number, a label or entries",
              step->number);
}

int history_check(Store *store) {
  if (!log_is_on(store)) return SQLITE_OK;
  HistoryCheck check = {store};
  i64 entries, next_number;
  TRY(log_visit_steps(store, check_step, &check));
  TRY(log_count(store, &entries, &next_number));
  if (entries != check.entries) {
    return fail(store->connection, "the history has %lld entries, and its steps have %lld", entries,
                check.entries);
  }
  bool has_open_step = check.step.number && !check.undone;
  if (next_number > check.step.number || (!next_number && has_open_step)) return SQLITE_OK;
  return fail(store->connection, "the history has no number for its next step");
}
