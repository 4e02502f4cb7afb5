#include "pool/store/objects.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/finalizers.h"
#include "pool/store/former_values.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/levels.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/slots.h"
#include "pool/store/reparent.h"

int object_default_nulls(Store *store, const Object *object, Record *record) {
  assert(store->write_depth > 0);
  const Pool *type = record->type;
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_default_nulls(type->levels[i], object->ref, record));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (!field_is_single_ref(field) || value_is_null(&record->cells[i].value)) continue;
    Ref target;
    TRY(ref_from_default(store, field, &record->cells[i].value, &target));
    cell_set_ref_at(&record->cells[i], field, 0, target);
  }
  return SQLITE_OK;
}

int object_add(Store *store, const Record *record, Ref *ref) {
  const Pool *type = record->type;
  assert(store->write_depth > 0);
  TRY(object_check_addable(store, type));
  TRY(slots_take(store, type->root, ref, 1));
  for (int i = 0; i < type->level_count; i++) {
    TRY(object_add_level(store, type->levels[i], *ref, record));
  }
  TRY(CHANGES_REPORT(store, (&(Object){*ref, type}), CHANGE_ADD));
  return type->has_inverse_fields ? reparent_new(store, *ref, record) : SQLITE_OK;
}

static int update_refs(Store *store, Ref ref, const Field *field, const Record *record,
                       bool was_consumed) {
  const Cell *after = &record->cells[field->index];
  Cell before = {0};
  int rc = object_peek_cell(ref, field, &before);
  if (rc == SQLITE_OK) {
    rc = links_replace(store, field, &before, after, was_consumed, record->allows_dead);
  }
  /* The history takes a list that gets the same items for unchanged, positions and all. */
  if (rc == SQLITE_OK && field->list && !cells_stored_alike(&before, after, field)) {
    if (before.items.count > 0) rc = items_delete_all(field, ref);
    if (rc == SQLITE_OK) rc = items_put_all(field, ref, &after->items);
  }
  cell_clear(&before);
  return rc;
}

static int update_field(Store *store, const Object *object, const Field *field,
                        const Record *record) {
  bool was_consumed = false;
  if (store->may_have_accesses) {
    Value place = access_place(field);
    TRY(access_check_field(store, object, field, INTENT_WRITE));
    TRY(access_end_consumed(store, object->ref, &place, &was_consumed));
  }
  if (field->kind == FIELD_VALUE) return SQLITE_OK;
  return update_refs(store, object->ref, field, record, was_consumed);
}

/* For OR REPLACE: removes the other objects that have a UNIQUE value which REF is about to get. */
static int remove_duplicates(Store *store, const Pool *level, Ref ref, const Record *record) {
  for (int i = 0; i < level->declaration.keys.count; i++) {
    Ref duplicate;
    TRY(rows_find_duplicate(&level->declaration.keys.at[i], record, ref, &duplicate));
    if (duplicate) TRY(object_delete_duplicate(store, duplicate));
  }
  return SQLITE_OK;
}

int object_find_duplicate(const Object *object, const Record *record, Ref *duplicate) {
  *duplicate = 0;
  for (const Pool *level = record->type; level; level = level->parent) {
    for (int i = 0; i < level->declaration.keys.count && !*duplicate; i++)
      TRY(rows_find_duplicate(&level->declaration.keys.at[i], record, object->ref, duplicate));
  }
  return SQLITE_OK;
}

static int report_write(Store *store, const Object *object, const Pool *level,
                        const Record *record) {
  for (int i = 0; i < level->declaration.fields.count; i++) {
    if (!cell_is_given(&record->cells[level->declaration.fields.at[i].index])) continue;
    return CHANGES_REPORT(store, object, CHANGE_WRITE, .record = record, .level = level);
  }
  return SQLITE_OK;
}

int object_update(Store *store, const Object *object, const Record *record) {
  const Pool *type = record->type;
  assert(store->write_depth > 0 && pool_is_a(object->type, type));
  /* A level's counts and row change together, so remove_duplicates finds them in agreement. */
  for (int i = 0; i < type->level_count; i++) {
    const Pool *level = type->levels[i];
    if (record->replaces) TRY(remove_duplicates(store, level, object->ref, record));
    if (changes_are_heard(store, type)) TRY(report_write(store, object, level, record));
    for (int j = 0; j < level->declaration.fields.count; j++) {
      const Field *field = &level->declaration.fields.at[j];
      if (cell_is_given(&record->cells[field->index]))
        TRY(update_field(store, object, field, record));
    }
    TRY(rows_update(level, object->ref, record));
  }
  return type->has_inverse_fields ? reparent(store, object->ref, record) : SQLITE_OK;
}

int object_update_summary(Store *store, const Object *object, const Field *field, Value value) {
  assert(store->write_depth > 0 && field->kind == FIELD_VALUE);
  Cause cause = changes_set_cause(store, CAUSE_SUMMARY);
  int rc = changes_report_field(store, object, field, value);
  changes_set_cause(store, cause);
  return rc == SQLITE_OK ? rows_update_field(field, object->ref, &value) : rc;
}

int object_update_as(Store *store, Cause cause, const Object *object, const Record *record) {
  Cause outer = changes_set_cause(store, cause);
  int rc = object_update(store, object, record);
  changes_set_cause(store, outer);
  return rc;
}

int object_omit_unchanged(Store *store, const Object *object, Record *record) {
  TRY(former_values_omit(store, object->ref, record));
  if (!changes_are_heard(store, object->type)) return SQLITE_OK;
  for (int i = 0; i < record->type->field_count; i++) {
    if (!cell_is_given(&record->cells[i])) continue;
    Cell stored = {0};
    int rc = object_read_cell(store, object, record->type->fields[i], &stored);
    if (rc == SQLITE_OK && cells_identical(&stored, &record->cells[i]))
      cell_clear(&record->cells[i]);
    cell_clear(&stored);
    TRY(rc);
  }
  return SQLITE_OK;
}

int object_consume(Store *store, const Object *object, const Value *place, const Field *field,
                   const Cell *content) {
  i64 id;
  TRY(access_open(store, object, place, ACCESS_CONSUMED, &id));
  if (field->kind != FIELD_STRONG && !field->has_inverse) return SQLITE_OK;
  return links_replace(store, field, content, NULL, false, true);
}

int object_remove(Store *store, const Object *object) {
  assert(store->write_depth > 0 && object->type);
  return object_delete(store, object);
}

int object_remove_ref(Store *store, Ref ref, bool *removed) {
  Object object;
  TRY(object_find(store, ref, &object));
  if (removed) *removed = object.type != NULL;
  if (!object.type) return SQLITE_OK;
  TRY(object_remove(store, &object));
  return finalizers_run(store);
}
