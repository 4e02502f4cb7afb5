#include "pool/instance/adopt.h"

#include "pool/copy/deep.h"
#include "pool/instance/containment.h"
#include "pool/store/read.h"

/* The copy has null for a weak ref that leaves the instance, so the member overrides that. */
static int keep_leaving_refs(Store *store, Ref ref, const Field *field, const Cell *own,
                             const Cell *copied) {
  i64 nulls = 0;
  if (own->items.count != copied->items.count) return SQLITE_OK; /* after_copy rewrote it */
  for (int i = 0; i < cell_ref_count(own, field); i++) {
    if (cell_ref_at(copied, field, i)) continue;
    Object target;
    TRY(object_find(store, cell_ref_at(own, field, i), &target));
    if (!target.type) {
      nulls++;
    } else if (field->list) {
      TRY(overrides_note_removal(store, &(Occurrence){ref, field, 0, nulls}, 0));
      TRY(overrides_note_insertion(store, &(Occurrence){ref, field, target.ref}));
    } else {
      Override row = override_of_field(ref, OVERRIDE_FIELD, field, 0);
      TRY(overrides_put(store, &row));
    }
  }
  return SQLITE_OK;
}

static int keep_weak_refs(const Instance *instance, const Origin *member) {
  Store *store = instance->store;
  Object object;
  TRY(object_find(store, member->ref, &object));
  for (int i = 0; object.type->copy == COPY_FIELDS && i < object.type->field_count; i++) {
    const Field *field = object.type->fields[i];
    if (instance_edge_role(instance, object.type, field) != EDGE_WEAK) continue;
    Cell own = {0}, copied = {0};
    int rc = object_peek_cell(member->ref, field, &own);
    if (rc == SQLITE_OK) rc = object_peek_cell(member->origin, field, &copied);
    if (rc == SQLITE_OK) rc = keep_leaving_refs(store, member->ref, field, &own, &copied);
    cell_clear(&own);
    cell_clear(&copied);
    TRY(rc);
  }
  return SQLITE_OK;
}

/* If the object was an instance itself, its copy is one now, and it follows that copy. */
static int adopt_object(Instance *instance, const RefPair *pair, OriginList *rows) {
  Store *store = instance->store;
  Object object;
  Origin former, copy;
  TRY(object_find(store, pair->ref, &object));
  /* A hook may have removed the object, or have given two objects one copy. */
  if (!object.type || ref_map_find(&instance->changed, pair->made)) return SQLITE_OK;
  if (instance_find_source(instance, pair->made)) return SQLITE_OK;
  TRY(ref_set_add(&instance->changed, pair->made));
  TRY(origin_find(store, pair->ref, &former));
  TRY(origin_find(store, pair->made, &copy));
  if (former.instance == pair->ref) {
    TRY(origins_unlink_instance(store, pair->ref, NULL));
  } else if (former.instance) {
    TRY(origins_unlink(store, pair->ref));
  }
  bool is_nested = copy.instance == pair->made;
  if (is_nested) TRY(containment_note_held(store, pair->made, 0));
  return origin_list_add(rows, (Origin){pair->ref, instance->root, pair->made, is_nested});
}

int adopt_added(Instance *instance, RefList *added, RefMap *back) {
  int first = back->count;
  TRY(deep_copy_paired(instance->store, added, &instance->rules, back));
  OriginList rows = {0};
  int rc = SQLITE_OK;
  for (int i = first; i < back->count && rc == SQLITE_OK; i++)
    rc = adopt_object(instance, ref_map_at(back, i), &rows);
  if (rc == SQLITE_OK) rc = origins_add(instance->store, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++)
    rc = keep_weak_refs(instance, &rows.at[i]);
  origin_list_clear(&rows);
  return rc;
}
