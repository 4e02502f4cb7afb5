/* The functions on instances, which deep_copy makes with the option "link". */
#include "api/call.h"
#include "pool/instance/apply.h"
#include "pool/instance/listing.h"
#include "pool/instance/refresh.h"
#include "pool/instance/revert.h"

static int call_on_root(Call *call, int (*run)(Store *store, Ref root, i64 *count)) {
  Ref root;
  TRY(call_ref(call, 0, &root));
  call->result = value_integer(0);
  return run(call->store, root, &call->result.integer);
}

static int sql_instance_refresh(Call *call) {
  return call_on_root(call, instance_refresh);
}

static int sql_instance_unlink(Call *call) {
  return call_on_root(call, instance_unlink);
}

/* A field of NULL is refused: a lookup that found no name must not stand for every field. */
static int call_on_overrides(Call *call,
                             int (*run)(Store *store, Ref ref, const Value *name, i64 *count)) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  if (call->argv[1].type == SQLITE_NULL) {
    return fail(call->connection, "the field is NULL; leave it out to mean all fields");
  }
  call->result = value_integer(0);
  return run(call->store, ref, &call->argv[1], &call->result.integer);
}

static int sql_instance_revert(Call *call) {
  return call_on_overrides(call, instance_revert);
}

static int sql_instance_apply(Call *call) {
  return call_on_overrides(call, instance_apply);
}

static int add_member_row(void *rows, const ListedMember *member) {
  return result_rows_add(rows,
                         (Value[]){ref_value(member->instance), ref_value(member->ref),
                                   ref_value(member->origin), value_borrow(&member->overrides),
                                   value_borrow(&member->added), value_borrow(&member->removed)});
}

static int sql_instance_links(Call *call) {
  Ref root;
  TRY(call_ref(call, 0, &root));
  return instance_list(call->store, root, add_member_row, call->rows);
}

const Function instance_functions[] = {
    {"instance_refresh", "root", 1, 1, WRITES, sql_instance_refresh},
    {"instance_revert", "ref [, field]", 1, 2, WRITES, sql_instance_revert},
    {"instance_apply", "ref [, field]", 1, 2, WRITES, sql_instance_apply},
    {"instance_unlink", "root", 1, 1, WRITES, sql_instance_unlink},
    {"instance_links", "root", 1, 1, READS | INNOCUOUS, sql_instance_links,
     "instance INTEGER, ref INTEGER, origin INTEGER, overrides TEXT, added TEXT, removed TEXT,"
     " root HIDDEN"},
    {0}};
