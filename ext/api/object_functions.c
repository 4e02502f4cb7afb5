/* Functions on refs and on single objects. */
#include "api/call.h"
#include "pool/dynamic/any_list.h"
#include "pool/dynamic/any_object.h"
#include "pool/own/transfer.h"
#include "pool/store/objects.h"

static int read_pool_to_add_to(Call *call, const Pool **pool) {
  TRY(catalog_pool(call->store->catalog, &call->argv[0], pool));
  return call->argc > 2 && call->argc % 2 == 0 ? call_refuse_usage(call) : SQLITE_OK;
}

static int sql_pool_add_simply(Call *call, SimpleCaller caller, bool *done) {
  const Pool *pool;
  TRY(read_pool_to_add_to(call, &pool));
  TRY(simple_adds(call->store, pool, done));
  if (!*done) return SQLITE_OK;
  Record record;
  Ref ref = 0;
  int rc = record_from_arguments(&record, pool, &call->argv[1], call->argc - 1);
  if (rc == SQLITE_OK) rc = simple_add(call->store, caller, &record, &ref);
  record_clear(&record);
  call->result = ref_value(ref);
  return rc;
}

static int sql_pool_add(Call *call) {
  const Pool *pool;
  Ref ref;
  TRY(read_pool_to_add_to(call, &pool));
  TRY(any_add(call->store, pool, &call->argv[1], call->argc - 1, &ref));
  call->result = ref_value(ref);
  return SQLITE_OK;
}

static int sql_pool_set(Call *call) {
  Object object;
  TRY(call_object(call, 0, &object));
  if (call->argc > 2 && call->argc % 2 == 0) return call_refuse_usage(call);
  call->result = ref_value(object.ref);
  return any_set(call->store, &object, &call->argv[1], call->argc - 1);
}

/* Leaves the result absent if REF finds nothing. */
static int read_object(Call *call, Ref ref) {
  return any_get(call->store, ref, call->argc == 2 ? &call->argv[1] : NULL, &call->result);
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

/* The list that argument FIRST and the next one name. */
static int find_list(Call *call, int first, Path *path) {
  Object holder;
  TRY(call_object(call, first, &holder));
  *path = any_list_path(&holder, &call->argv[first + 1]);
  return SQLITE_OK;
}

/* Reads the item that pool_insert is to add. If it is no ref, the field may explain why. */
static int read_new_item(Call *call, Ref *item) {
  int rc = ref_from_value(call->connection, &call->argv[2], item);
  if (rc == SQLITE_OK || call->argv[1].type != SQLITE_TEXT) return rc;
  Object holder;
  const Field *field;
  TRY(call_object(call, 0, &holder));
  TRY(pool_find_field(holder.type, &call->argv[1], &field));
  return field ? field_explain_target(field, rc) : rc;
}

/* Reads pool_insert's last argument into NUMBER. *INDEX points at that, or is NULL for the end. */
static int read_list_index(Call *call, int argument, i64 *number, const i64 **index) {
  *index = value_is_null(&call->argv[argument]) ? NULL : number;
  if (!*index || value_whole_number(&call->argv[argument], number)) return SQLITE_OK;
  ValueLabel label;
  return fail(call->connection, "%s is not an index", value_label(&call->argv[argument], &label));
}

static int sql_pool_insert_simply(Call *call, SimpleCaller caller, bool *done) {
  Object holder;
  const Field *list = NULL;
  TRY(call_ref(call, 0, &holder.ref));
  const Pool *root = catalog_family(call->store->catalog, holder.ref);
  if (!root || root->own_lists == 0 || call->argv[1].type != SQLITE_TEXT) return SQLITE_OK;
  TRY(pool_find_field(root, &call->argv[1], &list));
  if (list) TRY(simple_inserts(call->store, list, done));
  if (!*done) return SQLITE_OK;
  Ref item;
  i64 number;
  const i64 *index;
  TRY(simple_find_holder(call->store, holder.ref, &holder));
  TRY(read_new_item(call, &item));
  TRY(read_list_index(call, 3, &number, &index));
  call->result = ref_value(holder.ref);
  return simple_insert(call->store, caller, &holder, list, item, index);
}

static int sql_pool_insert(Call *call) {
  Path list;
  Ref item;
  i64 number;
  const i64 *index;
  TRY(find_list(call, 0, &list));
  TRY(read_new_item(call, &item));
  TRY(read_list_index(call, 3, &number, &index));
  call->result = ref_value(list.root);
  return any_list_insert(call->store, &list, item, index);
}

static int sql_pool_take(Call *call) {
  Path list;
  Ref item;
  bool found;
  TRY(find_list(call, 0, &list));
  TRY(call_ref(call, 2, &item));
  TRY(any_list_take(call->store, &list, item, &found));
  if (found) call->result = ref_value(item);
  return SQLITE_OK;
}

static int sql_pool_transfer(Call *call) {
  Path from, to;
  Ref item;
  i64 number;
  const i64 *index;
  TRY(call_ref(call, 0, &item));
  if (!item) return object_refuse_missing(call->store, item);
  TRY(find_list(call, 1, &from));
  TRY(find_list(call, 3, &to));
  TRY(read_list_index(call, 5, &number, &index));
  call->result = ref_value(item);
  return transfer_item(call->store, item, &from, &to, index);
}

static int sql_pool_remove_simply(Call *call, SimpleCaller caller, bool *done) {
  Ref ref;
  bool removed;
  TRY(call_ref(call, 0, &ref));
  const Pool *root = catalog_family(call->store->catalog, ref);
  if (root) TRY(simple_removals(call->store, root, done));
  if (!*done) return SQLITE_OK;
  TRY(simple_remove(call->store, caller, root, ref, &removed));
  call->result = value_integer(removed);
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

static int sql_pool_alive(Call *call) {
  Object object;
  TRY(call_find(call, 0, &object));
  call->result = value_integer(object.type != NULL);
  return SQLITE_OK;
}

static int sql_pool_type(Call *call) {
  Object object;
  TRY(call_find(call, 0, &object));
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
    {"pool_add", "pool [, field, value]...", 1, ANY_NUMBER, WRITES, sql_pool_add,
     .run_simply = sql_pool_add_simply},
    {"pool_get", "ref [, field]", 1, 2, READS | INNOCUOUS, sql_pool_get},
    {"pool_at", "ref [, field]", 1, 2, READS | INNOCUOUS, sql_pool_at},
    {"pool_set", "ref, field, value [, field, value]...", 2, ANY_NUMBER, WRITES, sql_pool_set},
    {"pool_insert", "ref, field, item [, index]", 3, 4, WRITES, sql_pool_insert,
     .run_simply = sql_pool_insert_simply},
    {"pool_take", "ref, field, item", 3, 3, WRITES, sql_pool_take},
    {"pool_transfer", "item, from, from_field, to, to_field [, index]", 5, 6, WRITES,
     sql_pool_transfer},
    {"pool_remove", "ref", 1, 1, WRITES, sql_pool_remove, .run_simply = sql_pool_remove_simply},
    {"pool_alive", "ref", 1, 1, READS | INNOCUOUS, sql_pool_alive},
    {"pool_type", "ref", 1, 1, READS | INNOCUOUS, sql_pool_type},
    {"ref_slot", "ref", 1, 1, INNOCUOUS | DETERMINISTIC, sql_ref_slot},
    {"ref_generation", "ref", 1, 1, INNOCUOUS | DETERMINISTIC, sql_ref_generation},
    {"ref_pool", "ref", 1, 1, READS | INNOCUOUS, sql_ref_pool},
    {0}};
