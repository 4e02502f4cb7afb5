#include "pool/dynamic/any_object.h"

#include "pool/dynamic/keyed.h"
#include "pool/store/objects.h"

static int assign_pairs(Store *store, Ref container, const Value *pairs, int count) {
  for (int i = 0; i < count; i += 2) {
    Ref assigned;
    TRY(keyed_assign(store, &(Path){container, &pairs[i], 1}, &pairs[i + 1], &assigned));
  }
  return SQLITE_OK;
}

static int add_dynamic(Store *store, const Pool *pool, const Value *given, int count, Ref *ref) {
  Content content = {0};
  int rc = count == 1 ? content_from_value(store->connection, given, &content) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = content_add(store, pool, &content, ref);
  content_clear(&content);
  return rc == SQLITE_OK && count > 1 ? assign_pairs(store, *ref, given, count) : rc;
}

int any_add(Store *store, const Pool *pool, const Value *given, int count, Ref *ref) {
  assert(count == 1 || count % 2 == 0);
  if (pool->dynamic) return add_dynamic(store, pool, given, count, ref);
  Record record;
  int rc = record_from_arguments(&record, pool, given, count);
  if (rc == SQLITE_OK) rc = object_add(store, &record, ref);
  record_clear(&record);
  return rc;
}

int any_set(Store *store, const Object *object, const Value *given, int count) {
  static const char lone[] = "a lone argument after the ref";
  assert(count == 1 || count % 2 == 0);
  if (object->type->dynamic) {
    return count == 1 ? keyed_assign_members(store, object->ref, given, lone)
                      : assign_pairs(store, object->ref, given, count);
  }
  Record record;
  int rc = record_init(&record, object->type);
  if (rc == SQLITE_OK) {
    rc = count == 1 ? record_set_json(&record, given, lone)
                    : record_set_pairs(&record, given, count);
  }
  if (rc == SQLITE_OK) rc = object_update(store, object, &record);
  record_clear(&record);
  return rc;
}

int any_get(Store *store, Ref ref, const Value *name, Value *value) {
  if (ref_is_dynamic(store, ref)) return keyed_get(store, &(Path){ref, name, name != NULL}, value);
  if (name) return object_read_named(store, ref, name, value);
  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type) return SQLITE_OK;
  Record record;
  int rc = object_load(store, &object, &record);
  if (rc == SQLITE_OK) rc = record_to_json(&record, value);
  record_clear(&record);
  return rc;
}
