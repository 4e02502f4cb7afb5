/* Shallow copies, and changes of an object's type or a pool's declaration. */
#include "api/call.h"
#include "pool/alter/alter.h"
#include "pool/copy/shallow.h"
#include "pool/store/morph.h"
#include "pool/store/read.h"

static int sql_shallow_copy(Call *call) {
  if (value_is_null(&call->argv[0])) return SQLITE_OK;
  Object original;
  Ref made;
  TRY(call_object(call, 0, &original));
  TRY(shallow_copy(call->store, &original, &call->argv[1], &made));
  call->result = ref_value(made);
  return SQLITE_OK;
}

static int sql_copy_into(Call *call) {
  Object target, source;
  TRY(call_object(call, 0, &target));
  if (value_is_null(&call->argv[1])) return SQLITE_OK;
  TRY(call_object(call, 1, &source));
  call->result = ref_value(target.ref);
  return shallow_copy_into(call->store, &target, &source);
}

/* The pool that an argument names, or the type of the object that it finds: NULL if none. */
static int argument_type(Call *call, int index, const Pool **type) {
  const Value *argument = &call->argv[index];
  Ref ref;
  if (argument->type == SQLITE_TEXT && !value_whole_number(argument, &ref)) {
    return catalog_pool(call->store->catalog, argument, type);
  }
  Object object;
  TRY(call_find(call, index, &object));
  *type = object.type;
  return SQLITE_OK;
}

static int sql_copy_accepts(Call *call) {
  const Pool *target, *source;
  TRY(argument_type(call, 0, &target));
  TRY(argument_type(call, 1, &source));
  call->result = value_integer(target && source && shallow_accepts(target, source));
  return SQLITE_OK;
}

static int sql_pool_morph(Call *call) {
  if (call->argc % 2) return call_refuse_usage(call);
  Object object;
  const Pool *type;
  TRY(call_object(call, 0, &object));
  if (object.type->dynamic) {
    return fail(call->connection, "%s %lld is a dynamic value; assign_keyed changes its type",
                object.type->name, object.ref);
  }
  TRY(catalog_pool(call->store->catalog, &call->argv[1], &type));
  Record record;
  int rc = record_init(&record, type);
  if (rc == SQLITE_OK) rc = record_set_pairs(&record, &call->argv[2], call->argc - 2);
  if (rc == SQLITE_OK) rc = object_morph(call->store, &object, &record);
  record_clear(&record);
  call->result = ref_value(object.ref);
  return rc;
}

/* This has neither READS nor WRITES, since alter_pool enters the store itself, twice. */
static int sql_pool_alter(Call *call) {
  const Value *request = &call->argv[1];
  if (request->type != SQLITE_TEXT || strlen(request->bytes) != (size_t)request->size) {
    return call_refuse_usage(call);
  }
  TRY(call_choose_store(call));
  TRY(alter_pool(call->store, &call->argv[0], request->bytes));
  return call_return_text(call, call->argv[0].bytes);
}

const Function type_functions[] = {
    {"shallow_copy", "ref [, options]", 1, 2, WRITES, sql_shallow_copy},
    {"copy_into", "target, source", 2, 2, WRITES, sql_copy_into},
    {"copy_accepts", "target, source", 2, 2, READS | INNOCUOUS, sql_copy_accepts},
    {"pool_morph", "ref, type [, field, value]...", 2, ANY_NUMBER, WRITES, sql_pool_morph},
    {"pool_alter", "pool, change", 2, 2, DIRECT_ONLY, sql_pool_alter},
    {0}};
