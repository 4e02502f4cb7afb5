#include "pool/copy/shallow.h"

#include "base/json_keys.h"
#include "pool/copy/markers.h"
#include "pool/dynamic/keyed.h"
#include "pool/store/objects.h"

static int check_copied_by_fields(Store *store, const Object *object) {
  const Pool *type = object->type;
  if (type->copy == COPY_FIELDS) return SQLITE_OK;
  return fail(store->connection, "%s %lld %s, so it is not copied field by field; %s", type->name,
              object->ref, pool_copy_obstacle(type),
              type->copy == COPY_BY_HOOK ? "use deep_copy" : "copy = fields would allow it");
}

/* Reads the option "set". Unlike the original's strong refs, those that it gives must be alive. */
static int read_shallow_set(Store *store, const Value *json, Record *set) {
  TRY(record_set_json(set, json, "\"set\""));
  for (int i = 0; i < set->type->field_count; i++) {
    const Field *field = set->type->fields[i];
    for (int j = 0; field->kind == FIELD_STRONG && j < cell_ref_count(&set->cells[i], field); j++) {
      Object target = {cell_ref_at(&set->cells[i], field, j)};
      int rc = target.ref ? object_require(store, target.ref, &target) : SQLITE_OK;
      if (rc == SQLITE_ERROR) {
        error_prefix(store->connection, rc, "%s needs a live object", field->label);
      }
      TRY(rc);
    }
  }
  return SQLITE_OK;
}

/* SET_JSON is the option "set", or NULL. */
static int add_shallow_copy(Store *store, const Object *original, const Value *set_json,
                            Ref *made) {
  Record record, set = {0};
  int rc = object_load(store, original, &record);
  record.allows_dead = true;
  if (rc == SQLITE_OK && set_json) rc = record_init(&set, original->type);
  if (rc == SQLITE_OK && set_json) rc = read_shallow_set(store, set_json, &set);
  if (rc == SQLITE_OK) rc = markers_apply(&record, NULL, set_json ? &set : NULL);
  if (rc == SQLITE_OK) rc = object_add(store, &record, made);
  record_clear(&record);
  record_clear(&set);
  return markers_explain(store->connection, rc);
}

int shallow_copy(Store *store, const Object *original, const Value *options, Ref *made) {
  static const JsonKey keys[] = {{"set", KEY_TAKES_OBJECT}, {0}};
  TRY(check_copied_by_fields(store, original));
  if (value_is_null(options)) return add_shallow_copy(store, original, NULL, made);
  JsonMember object = json_object_argument(options);
  JsonKeyValues given = {keys};
  int rc = json_keys_read(store->connection, &object, "options", &given);
  const Value *set = value_is_null(&given.at[0].value) ? NULL : &given.at[0].value;
  bool sets_keys = set && original->type->dynamic;
  if (rc == SQLITE_OK) rc = add_shallow_copy(store, original, sets_keys ? NULL : set, made);
  if (rc == SQLITE_OK && sets_keys) rc = keyed_set_members(store, *made, set);
  json_keys_clear(&given);
  return rc;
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
