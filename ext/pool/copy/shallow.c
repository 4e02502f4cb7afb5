#include "pool/copy/shallow.h"

#include "pool/copy/markers.h"
#include "pool/store/objects.h"

static int check_copied_by_fields(Store *store, const Object *object) {
  const Pool *type = object->type;
  if (type->copy == COPY_FIELDS) return SQLITE_OK;
  return fail(store->connection, "%s %lld %s, so it is not copied field by field; %s", type->name,
              object->ref, pool_copy_obstacle(type),
              type->copy == COPY_BY_HOOK ? "use deep_copy" : "copy = fields would allow it");
}

int shallow_copy(Store *store, const Object *original, Ref *made) {
  TRY(check_copied_by_fields(store, original));
  Record record;
  int rc = object_load(store, original, &record);
  record.allows_dead = true;
  if (rc == SQLITE_OK) rc = markers_apply(&record, NULL, NULL);
  if (rc == SQLITE_OK) rc = object_add(store, &record, made);
  record_clear(&record);
  return markers_explain(store->connection, rc);
}

bool shallow_accepts(const Pool *target, const Pool *source) {
  return target->copy_owner == source->copy_owner && target->copy == COPY_FIELDS &&
         source->copy == COPY_FIELDS;
}

static int refuse_unaccepted(Store *store, const Object *target, const Object *source) {
  const Pool *to = target->type, *from = source->type;
  if (to->copy_owner == from->copy_owner) {
    return check_copied_by_fields(store, from->copy == COPY_FIELDS ? target : source);
  }
  return fail(
      store->connection, "%s %lld cannot be copied into %s %lld: their copy owners are %s and %s%s",
      from->name, source->ref, to->name, target->ref, from->copy_owner->name, to->copy_owner->name,
      from->root == to->root ? "; copy_owner = parent gives a subtype its parent's" : "");
}

/* Not object_load: a field that is not assigned may be consumed or borrowed, and is not read. */
static int read_assigned_fields(Store *store, const Object *source, Record *record) {
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    if (field->inverse_name) continue; /* the target stays where it is */
    if (field->on_copy == ON_COPY_NULL) {
      record->cells[i].value = value_null();
    } else if (field->on_copy != ON_COPY_DEFAULT && field->on_copy != ON_COPY_SUFFIX) {
      TRY(object_read_cell(store, source, field, &record->cells[i]));
    }
  }
  return SQLITE_OK;
}

int shallow_copy_into(Store *store, const Object *target, const Object *source) {
  if (!shallow_accepts(target->type, source->type)) return refuse_unaccepted(store, target, source);
  Record record;
  int rc = record_init(&record, target->type->copy_owner);
  record.allows_dead = true;
  if (rc == SQLITE_OK) rc = read_assigned_fields(store, source, &record);
  /* Assigned to itself, an object does not lose even its ON COPY NULL fields. */
  if (rc == SQLITE_OK && target->ref != source->ref) rc = object_update(store, target, &record);
  record_clear(&record);
  return markers_explain(store->connection, rc);
}
