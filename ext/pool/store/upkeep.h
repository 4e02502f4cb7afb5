/*
** "Upkeep" is the writing that ON REMOVE and INVERSE call for, beyond what a caller asked to write.
**
** A write only notes the refs that may need it, with the functions below, and upkeep follows when
** its work is done. So it never meets an object that is half written, and spends nothing on a
** referrer that the same call goes on to remove. It reads what is stored, and not the notes, to
** decide what to write, so a ref that is noted twice, or by a nested call that fails, does no harm.
*/
#ifndef COPYEXT_POOL_STORE_UPKEEP_H
#define COPYEXT_POOL_STORE_UPKEEP_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* OBJECT has been removed, and must leave each ON REMOVE field. */
static inline int upkeep_note_removed(Store *store, const Object *object) {
  if (object->type->root->cleared_from.count == 0) return SQLITE_OK;
  return ref_list_add(&store->upkeep.dead, object->ref);
}

/* REF, which finds nothing, is being written to an ON REMOVE field. */
static inline int upkeep_note_dead(Store *store, Ref ref) {
  store->upkeep.may_be_alive = true;
  return ref_list_add(&store->upkeep.dead, ref);
}

/* REF's INVERSE fields may be wrong: it is new, or has come to or left a field that one names. */
static inline int upkeep_note_moved(Store *store, Ref ref) {
  return ref_list_add(&store->upkeep.moved, ref);
}

/* The same for the new object REF, which is written from RECORD, and for all that it refers to. */
int upkeep_note_record(Store *store, Ref ref, const Record *record);

/* Makes INVERSE NULL in the object REF until the next upkeep, so that no UNIQUE counts it. */
int upkeep_suspend_inverse(Store *store, const Field *inverse, Ref ref);

static inline bool upkeep_is_due(const Store *store) {
  return (store->upkeep.dead.count | store->upkeep.moved.count) != 0;
}

/*
** Does the upkeep that has been noted since the last time, for a hook to find it done. The notes
** stay, since a rollback inside the hook, or the rest of the outer call, may undo some of it.
*/
int upkeep_catch_up(Store *store);

/* Ends the outermost write's upkeep. Only this refuses a second holder or a cycle. */
int upkeep_finish(Store *store);

/*
** For pool_alter: notes all the refs that FIELD, which is new or modified, may need upkeep for. If
** FIELD is an INVERSE whose values are a user's, and not WAS_DERIVED, those must be right already.
*/
int upkeep_note_field(Store *store, const Field *field, bool was_derived);

/* A write has failed, and has been taken off `write_depth`. */
void upkeep_note_failure(Store *store);

#endif
