/* Functions on dynamic values. */
#include "api/call.h"
#include "pool/dynamic/elements.h"
#include "pool/dynamic/keyed.h"
#include "pool/dynamic/scopes.h"
#include "pool/store/write.h"

/* Reads the arguments as a root and keys. The last TRAILING arguments are not keys. */
static int read_path(Call *call, int trailing, Path *path) {
  *path = (Path){.keys = &call->argv[1], .count = call->argc - 1 - trailing};
  return call_ref(call, 0, &path->root);
}

static int sql_assign_keyed(Call *call) {
  Path path;
  Ref assigned;
  TRY(read_path(call, 1, &path));
  TRY(keyed_assign(call->store, &path, &call->argv[call->argc - 1], &assigned));
  call->result = ref_value(assigned);
  return SQLITE_OK;
}

/* A NULL source assigns undef, so that what lookup_keyed gives for a hole can be passed on. */
static int sql_assign_keyed_from(Call *call) {
  if (value_is_null(&call->argv[call->argc - 1])) return sql_assign_keyed(call);
  Path path;
  Object source;
  Ref assigned;
  TRY(read_path(call, 1, &path));
  TRY(call_object(call, call->argc - 1, &source));
  TRY(keyed_assign_from(call->store, &path, &source, &assigned));
  call->result = ref_value(assigned);
  return SQLITE_OK;
}

static int sql_bind_keyed(Call *call) {
  Path path;
  Ref ref;
  TRY(read_path(call, 1, &path));
  TRY(ref_from_value(call->connection, &call->argv[call->argc - 1], &ref));
  call->result = ref_value(ref);
  return keyed_bind(call->store, &path, ref);
}

static int sql_lookup_keyed(Call *call) {
  Path path;
  Ref ref;
  TRY(read_path(call, 0, &path));
  TRY(keyed_lookup(call->store, &path, &ref));
  call->result = ref_value(ref);
  return SQLITE_OK;
}

static int sql_delete_keyed(Call *call) {
  Path path;
  bool deleted = false;
  TRY(read_path(call, 0, &path));
  TRY(keyed_delete(call->store, &path, &deleted));
  call->result = value_integer(deleted);
  return SQLITE_OK;
}

static int return_namespace(Call *call, bool creates) {
  const Pool *pool;
  Ref ref;
  TRY(dynamic_pool_named(call->store, &call->argv[0], &pool));
  TRY(namespace_find(call->store, pool, &call->argv[1], creates, &ref));
  call->result = ref_value(ref);
  return SQLITE_OK;
}

static int create_namespace(void *call) {
  return return_namespace(call, true);
}

/* Only the first use writes, so reading globals needs no write lock or writable file. */
static int sql_pool_namespace(Call *call) {
  TRY(return_namespace(call, false));
  return value_is_null(&call->result) ? store_write(call->store, create_namespace, call)
                                      : SQLITE_OK;
}

static int sql_pool_scope(Call *call) {
  const Pool *pool;
  Ref outer, scope;
  TRY(dynamic_pool_named(call->store, &call->argv[0], &pool));
  TRY(ref_from_value(call->connection, &call->argv[1], &outer));
  TRY(scope_add(call->store, pool, outer, &scope));
  call->result = ref_value(scope);
  return SQLITE_OK;
}

static int add_element_row(void *rows, const Value *key, const Dynamic *element,
                           const Value *shown) {
  return result_rows_add(rows,
                         (Value[]){*key, ref_value(element->object.type ? element->object.ref : 0),
                                   value_text(dynamic_kind_name(element->kind)), *shown});
}

static int sql_pool_each(Call *call) {
  Ref container;
  TRY(call_ref(call, 0, &container));
  if (value_is_null(&call->argv[1])) {
    return elements_visit(call->store, container, add_element_row, call->rows);
  }
  return elements_visit_named(call->store, container, &call->argv[1], add_element_row, call->rows);
}

const Function dynamic_functions[] = {
    {"assign_keyed", "target, key..., value", 2, ANY_NUMBER, WRITES, sql_assign_keyed},
    {"assign_keyed_from", "target, key..., source", 2, ANY_NUMBER, WRITES, sql_assign_keyed_from},
    {"bind_keyed", "container, key..., ref", 3, ANY_NUMBER, WRITES, sql_bind_keyed},
    {"lookup_keyed", "container, key...", 2, ANY_NUMBER, READS | INNOCUOUS, sql_lookup_keyed},
    {"delete_keyed", "container, key...", 2, ANY_NUMBER, WRITES, sql_delete_keyed},
    {"pool_namespace", "pool, name", 2, 2, READS, sql_pool_namespace},
    {"pool_scope", "pool [, outer]", 1, 2, WRITES, sql_pool_scope},
    {"pool_each", "container [, field]", 1, 2, READS | INNOCUOUS, sql_pool_each,
     "key, ref INTEGER, type TEXT, value, container HIDDEN, \"$field\" HIDDEN"},
    {0}};
