/* deep_copy, and the functions that go with it. */
#include "api/call.h"
#include "base/copy_map.h"
#include "base/json_write.h"
#include "pool/copy/deep.h"
#include "pool/dynamic/edge_label.h"
#include "pool/graph/equal.h"
#include "pool/own/reclaim.h"
#include "pool/store/access.h"

static int sql_deep_copy(Call *call) {
  RefList roots = {0};
  bool is_array;
  int rc = call_roots(call, 0, &roots, &is_array);
  if (rc == SQLITE_OK) rc = deep_copy(call->store, &roots, &call->argv[1]);
  if (rc == SQLITE_OK) rc = json_of_roots(call->connection, &roots, is_array, &call->result);
  ref_list_clear(&roots);
  return rc;
}

typedef struct PlanLister {
  ResultRows *rows;
  EdgeLabeler labeler;
} PlanLister;

static int add_planned_row(void *context, const PlannedObject *planned) {
  PlanLister *lister = context;
  Value label;
  TRY(edge_label_find(&lister->labeler, planned->holder, planned->field, planned->object.ref,
                      &label));
  return result_rows_add(lister->rows,
                         (Value[]){ref_value(planned->object.ref),
                                   value_text(planned->object.type->name),
                                   value_text(planned->action), ref_value(planned->holder), label});
}

static int sql_copy_plan(Call *call) {
  PlanLister lister = {call->rows};
  RefList roots = {0};
  bool is_array;
  int rc = call_roots(call, 0, &roots, &is_array);
  if (rc == SQLITE_OK) {
    rc = deep_copy_plan(call->store, &roots, &call->argv[1], add_planned_row, &lister);
  }
  edge_labeler_clear(&lister.labeler);
  ref_list_clear(&roots);
  return rc;
}

static int sql_register_copy(Call *call) {
  Ref original, made;
  TRY(call_ref(call, 0, &original));
  TRY(call_ref(call, 1, &made));
  call->result = ref_value(made);
  return deep_copy_register(call->store, original, made);
}

/* Checks that ORIGINAL is a ref, or replaces a loan by its ref. Only a loan needs the store. */
static int resolve_original(Call *call, Value *original) {
  Ref ref;
  if (!value_whole_number(original, &ref) || ref >= 0) {
    return ref_from_value(call->connection, original, &ref);
  }
  TRY(call_choose_store(call));
  TRY(access_find_loan(call->store, ref, &ref));
  *original = ref_value(ref);
  return SQLITE_OK;
}

static int sql_copy_of(Call *call) {
  CopyMap *map = call->connection->copy_map;
  const Value *source = &call->argv[0];
  Value original = value_borrow(&call->argv[call->argc - 1]);
  if (call->argc == 2 && source->type != SQLITE_TEXT) return call_refuse_usage(call);
  if (call->argc == 1) {
    if (map && map->methods->of_rows) {
      return fail(call->connection, "the last copy was of rows; use copy_of(table, key)");
    }
    TRY(resolve_original(call, &original));
  }
  int index = -1;
  if (map && !value_is_null(&original))
    TRY(map->methods->find(map, call->argc == 2 ? source->bytes : NULL, &original, 0, &index));
  if (index < 0)
    return call->argc == 2 ? copy_map_check_source(call->connection, map, source) : SQLITE_OK;
  CopyPair pair;
  TRY(map->methods->read(map, index, &pair));
  value_clear(&pair.original);
  call->result = pair.made;
  return value_keep(&call->result);
}

static int sql_deep_equal(Call *call) {
  Ref a, b;
  bool equal;
  TRY(call_ref(call, 0, &a));
  TRY(call_ref(call, 1, &b));
  TRY(graph_equal(call->store, a, b, &equal));
  call->result = value_integer(equal);
  return SQLITE_OK;
}

static int sql_deep_remove(Call *call) {
  Ref root;
  TRY(call_ref(call, 0, &root));
  call->result = value_integer(0);
  return reclaim_graph(call->store, root, &call->result.integer);
}

const Function copy_functions[] = {
    {"deep_copy", "root [, options]", 1, 2, WRITES, sql_deep_copy},
    {"copy_plan", "root [, options]", 1, 2, READS | INNOCUOUS, sql_copy_plan,
     "ref INTEGER, pool TEXT, action TEXT, holder INTEGER, field, root HIDDEN, options HIDDEN"},
    {"register_copy", "original, made", 2, 2, READS | INNOCUOUS, sql_register_copy},
    {"copy_of", "[table,] original", 1, 2, INNOCUOUS, sql_copy_of},
    {"deep_equal", "a, b", 2, 2, READS | INNOCUOUS, sql_deep_equal},
    {"deep_remove", "root", 1, 1, WRITES, sql_deep_remove},
    {0}};
