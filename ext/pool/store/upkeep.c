#include "pool/store/upkeep.h"

#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/internal/dead_refs.h"
#include "pool/store/internal/inverses.h"
#include "pool/store/referrers.h"

int upkeep_note_record(Store *store, Ref ref, const Record *record) {
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    const Cell *cell = &record->cells[i];
    for (int j = 0; field->has_inverse && j < cell_ref_count(cell, field); j++)
      TRY(upkeep_note_moved(store, cell_ref_at(cell, field, j)));
  }
  return record->type->has_inverse_fields ? upkeep_note_moved(store, ref) : SQLITE_OK;
}

int upkeep_suspend_inverse(Store *store, const Field *inverse, Ref ref) {
  Cause cause = changes_set_cause(store, CAUSE_INVERSE);
  int rc = inverses_vacate(store, inverse, ref);
  changes_set_cause(store, cause);
  return rc == SQLITE_OK ? upkeep_note_moved(store, ref) : rc;
}

/* Does the upkeep for the notes from these indexes on. */
static int upkeep_run(Store *store, int first_dead, int first_moved, bool is_final) {
  assert(store->write_depth > 0);
  /* Set first, since a CHECK that calls copyext comes back here. */
  store->upkeep.dead_done = store->upkeep.dead.count;
  store->upkeep.moved_done = store->upkeep.moved.count;
  Cause cause = changes_set_cause(store, CAUSE_ON_REMOVE);
  int rc = SQLITE_OK;
  for (int i = first_dead; i < store->upkeep.dead.count && rc == SQLITE_OK; i++) {
    Object object = {store->upkeep.dead.at[i]};
    if (store->upkeep.may_be_alive) rc = object_find(store, object.ref, &object);
    if (rc == SQLITE_OK && !object.type) rc = dead_refs_clear(store, store->upkeep.dead.at[i]);
  }
  changes_set_cause(store, CAUSE_INVERSE);
  if (rc == SQLITE_OK) rc = inverses_derive(store, &store->upkeep.moved, first_moved, is_final);
  changes_set_cause(store, cause);
  return rc;
}

int upkeep_catch_up(Store *store) {
  if (!upkeep_is_due(store)) return SQLITE_OK;
  store->upkeep.may_be_alive = true;
  return upkeep_run(store, store->upkeep.dead_done, store->upkeep.moved_done, false);
}

static void upkeep_forget(Store *store) {
  ref_list_clear(&store->upkeep.dead);
  ref_list_clear(&store->upkeep.moved);
  memset(&store->upkeep, 0, sizeof store->upkeep);
}

void upkeep_note_failure(Store *store) {
  store->upkeep.may_be_alive = true;
  if (store->write_depth == 0) upkeep_forget(store);
}

int upkeep_finish(Store *store) {
  assert(store->write_depth == 1);
  int rc = upkeep_run(store, 0, 0, true);
  upkeep_forget(store);
  return rc;
}

static int note_dead_target(void *store, const Edge *edge) {
  Object target;
  TRY(object_find(store, edge->target, &target));
  return target.type ? SQLITE_OK : upkeep_note_dead(store, edge->target);
}

static int note_moved_object(void *store, Ref ref) {
  return upkeep_note_moved(store, ref);
}

int upkeep_note_field(Store *store, const Field *field, bool was_derived) {
  if (field->clears_dead) return referrers_in_field(store, field, 0, note_dead_target, store);
  if (!field->inverse_name) return SQLITE_OK;
  if (!was_derived) TRY(inverses_check_stored(store, field));
  return objects_visit_refs(field->owner, note_moved_object, store);
}
