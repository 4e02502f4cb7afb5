/* Functions on refs and on single objects. */
#include "api/call.h"
#include "pool/dynamic/keyed.h"
#include "pool/dynamic/splice.h"
#include "pool/store/objects.h"

/* Reads the arguments from the second on: pairs of field and value. */
static int read_pairs(Call *call, Record *record) {
  if (call->argc % 2 == 0) return call_refuse_usage(call);
  for (int i = 1; i < call->argc; i += 2) {
    TRY(record_set_named(record, &call->argv[i], &call->argv[i + 1]));
  }
  return SQLITE_OK;
}

/* The same for a dynamic value, where a key stands for a field. */
static int assign_pairs(Call *call, Ref container) {
  if (call->argc % 2 == 0) return call_refuse_usage(call);
  call->result = ref_value(container);
  for (int i = 1; i < call->argc; i += 2) {
    Ref assigned;
    TRY(keyed_assign(call->store, &(Path){container, &call->argv[i], 1}, &call->argv[i + 1],
                     &assigned));
  }
  return SQLITE_OK;
}

static int add_dynamic(Call *call, const Pool *pool) {
  Content content = {0};
  Ref ref = 0;
  int rc =
      call->argc == 2 ? content_from_value(call->connection, &call->argv[1], &content) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = content_add(call->store, pool, &content, &ref);
  content_clear(&content);
  call->result = ref_value(ref);
  return rc == SQLITE_OK && call->argc > 2 ? assign_pairs(call, ref) : rc;
}

static int sql_pool_add(Call *call) {
  const Pool *type;
  TRY(catalog_pool(call->store->catalog, &call->argv[0], &type));
  if (type->dynamic) return add_dynamic(call, type);
  Record record;
  Ref ref = 0;
  int rc = record_init(&record, type);
  if (rc == SQLITE_OK) {
    rc = call->argc == 2
             ? record_set_json(&record, &call->argv[1], "a lone argument after the pool")
             : read_pairs(call, &record);
  }
  if (rc == SQLITE_OK) rc = object_add(call->store, &record, &ref);
  record_clear(&record);
  call->result = ref_value(ref);
  return rc;
}

static int sql_pool_set(Call *call) {
  Object object;
  TRY(call_object(call, 0, &object));
  if (object.type->dynamic) return assign_pairs(call, object.ref);
  Record record;
  int rc = record_init(&record, object.type);
  if (rc == SQLITE_OK) rc = read_pairs(call, &record);
  if (rc == SQLITE_OK) rc = object_update(call->store, &object, &record);
  record_clear(&record);
  call->result = ref_value(object.ref);
  return rc;
}

/* Leaves the result absent if REF finds nothing. */
static int read_object(Call *call, Ref ref) {
  if (ref_is_dynamic(call->store, ref)) {
    return keyed_get(call->store, &(Path){ref, &call->argv[1], call->argc - 1}, &call->result);
  }
  if (call->argc == 2) return object_read_named(call->store, ref, &call->argv[1], &call->result);
  Object object;
  TRY(object_find(call->store, ref, &object));
  if (!object.type) return SQLITE_OK;
  Record record;
  int rc = object_load(call->store, &object, &record);
  if (rc == SQLITE_OK) rc = record_to_json(&record, &call->result);
  record_clear(&record);
  return rc;
}

static int sql_pool_get(Call *call) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  return read_object(call, ref);
}

static int sql_pool_at(Call *call) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  TRY(read_object(call, ref));
  return call->result.type == VALUE_ABSENT ? object_refuse_missing(call->store, ref) : SQLITE_OK;
}

/* The list that the first two arguments name. With a NULL key, it is a dynamic array itself. */
static int find_list(Call *call, Path *path) {
  Object holder;
  TRY(call_object(call, 0, &holder));
  bool is_itself = holder.type->dynamic && value_is_null(&call->argv[1]);
  *path = (Path){holder.ref, &call->argv[1], is_itself ? 0 : 1};
  return SQLITE_OK;
}

/* The item that pool_insert is to add. */
static int read_new_item(Call *call, Ref *item) {
  int rc = ref_from_value(call->connection, &call->argv[2], item);
  if (rc == SQLITE_OK || call->argv[1].type != SQLITE_TEXT) return rc;
  Object holder;
  const Field *field;
  TRY(call_object(call, 0, &holder));
  TRY(pool_find_field(holder.type, &call->argv[1], &field));
  return field ? field_explain_target(field, rc) : rc;
}

static int sql_pool_insert(Call *call) {
  Path list;
  Ref item;
  i64 index;
  TRY(find_list(call, &list));
  TRY(read_new_item(call, &item));
  call->result = ref_value(list.root);
  bool appends = value_is_null(&call->argv[3]);
  if (!appends && !value_whole_number(&call->argv[3], &index)) {
    ValueLabel label;
    return fail(call->connection, "%s is not an index", value_label(&call->argv[3], &label));
  }
  return splice_insert(call->store, &list, item, appends ? NULL : &index);
}

static int sql_pool_take(Call *call) {
  Path list;
  Ref item;
  bool found;
  TRY(find_list(call, &list));
  TRY(call_ref(call, 2, &item));
  TRY(splice_take(call->store, &list, item, &found));
  if (found) call->result = ref_value(item);
  return SQLITE_OK;
}

static int sql_pool_remove(Call *call) {
  Ref ref;
  bool removed;
  TRY(call_ref(call, 0, &ref));
  TRY(object_remove_ref(call->store, ref, &removed));
  call->result = value_integer(removed);
  return SQLITE_OK;
}

static int find_argument(Call *call, Object *object) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  return object_find(call->store, ref, object);
}

static int sql_pool_alive(Call *call) {
  Object object;
  TRY(find_argument(call, &object));
  call->result = value_integer(object.type != NULL);
  return SQLITE_OK;
}

static int sql_pool_type(Call *call) {
  Object object;
  TRY(find_argument(call, &object));
  return call_return_text(call, object.type ? object.type->name : NULL);
}

static int sql_ref_slot(Call *call) {
  Ref ref;
  TRY(ref_from_value(call->connection, &call->argv[0], &ref));
  if (ref) call->result = value_integer(ref_slot(ref));
  return SQLITE_OK;
}

static int sql_ref_generation(Call *call) {
  Ref ref;
  TRY(ref_from_value(call->connection, &call->argv[0], &ref));
  if (ref) call->result = value_integer(ref_generation(ref));
  return SQLITE_OK;
}

static int sql_ref_pool(Call *call) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  const Pool *root = catalog_family(call->store->catalog, ref);
  return call_return_text(call, root ? root->name : NULL);
}

const Function object_functions[] = {
    {"pool_add", "pool [, field, value]...", 1, ANY_NUMBER, WRITES, sql_pool_add},
    {"pool_get", "ref [, field]", 1, 2, READS | INNOCUOUS, sql_pool_get},
    {"pool_at", "ref [, field]", 1, 2, READS | INNOCUOUS, sql_pool_at},
    {"pool_set", "ref, field, value [, field, value]...", 3, ANY_NUMBER, WRITES, sql_pool_set},
    {"pool_insert", "ref, field, item [, index]", 3, 4, WRITES, sql_pool_insert},
    {"pool_take", "ref, field, item", 3, 3, WRITES, sql_pool_take},
    {"pool_remove", "ref", 1, 1, WRITES, sql_pool_remove},
    {"pool_alive", "ref", 1, 1, READS | INNOCUOUS, sql_pool_alive},
    {"pool_type", "ref", 1, 1, READS | INNOCUOUS, sql_pool_type},
    {"ref_slot", "ref", 1, 1, INNOCUOUS | DETERMINISTIC, sql_ref_slot},
    {"ref_generation", "ref", 1, 1, INNOCUOUS | DETERMINISTIC, sql_ref_generation},
    {"ref_pool", "ref", 1, 1, READS | INNOCUOUS, sql_ref_pool},
    {0}};
