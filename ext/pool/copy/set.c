/* The option "set": field values for the copies of a step's roots. */
#include "base/memory.h"
#include "pool/copy/copy.h"
#include "pool/dynamic/keyed.h"
#include "pool/store/changes.h"
#include "pool/store/objects.h"
#include "pool/store/reparent.h"

int copy_step_set(CopyStep *step, const Pool *type, const Record **set) {
  const Copy *copy = step->copy;
  *set = NULL;
  if (value_is_null(&copy->options->set)) return SQLITE_OK;
  if (!step->sets) step->sets = memory_zeroed(copy->catalog->count, sizeof *step->sets);
  if (!step->sets) return SQLITE_NOMEM;
  Record *record = &step->sets[type->index];
  *set = record;
  if (record->cells) return SQLITE_OK;
  TRY(record_init(record, type));
  if (type->dynamic) return SQLITE_OK; /* copy_set_afterwards sets its keys */
  return record_set_json(record, &copy->options->set, "\"set\"");
}

int copy_set_afterwards(CopyStep *step, const CopyEntry *root) {
  const Copy *copy = step->copy;
  if (value_is_null(&copy->options->set)) return SQLITE_OK;
  if (ref_is_dynamic(copy->store, root->made)) {
    Cause outer = changes_set_cause(copy->store, CAUSE_SET);
    int rc = keyed_set_members(copy->store, root->made, &copy->options->set);
    changes_set_cause(copy->store, outer);
    return rc;
  }
  const Record *set;
  if (root->state == STATE_WRITTEN && step_has(step, root)) {
    const Pool *type = entry_type(copy, root);
    TRY(copy_link_set(step, root));
    if (!type->has_inverse_fields) return SQLITE_OK;
    TRY(copy_step_set(step, type, &set));
    return reparent(copy->store, root->made, set);
  }
  Object made;
  TRY(object_require(copy->store, root->made, &made));
  TRY(copy_step_set(step, made.type, &set));
  return object_update_as(copy->store, CAUSE_SET, &made, set);
}
