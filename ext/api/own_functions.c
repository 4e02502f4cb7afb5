/* Functions on who holds an object, and on who may use it. */
#include "api/call.h"
#include "pool/dynamic/path.h"
#include "pool/own/move.h"
#include "pool/own/reclaim.h"
#include "pool/store/access.h"
#include "pool/store/holders.h"
#include "pool/store/read.h"

static int sql_pool_retain(Call *call) {
  Object object;
  TRY(call_object(call, 0, &object));
  call->result = ref_value(object.ref);
  return holders_retain(call->store, &object);
}

static int sql_pool_release(Call *call) {
  Object object;
  TRY(call_find(call, 0, &object));
  call->result = value_integer(object.type != NULL);
  return object.type ? holders_release(call->store, &object) : SQLITE_OK;
}

static int sql_pool_holders(Call *call) {
  Object object;
  Holders holders;
  TRY(call_find(call, 0, &object));
  if (!object.type) return SQLITE_OK;
  TRY(holders_read(&object, &holders));
  call->result = value_integer(holders.count);
  return SQLITE_OK;
}

static int sql_pool_collect(Call *call) {
  call->result = value_integer(0);
  return reclaim_garbage(call->store, &call->result.integer);
}

/* The place that the arguments (ref, field or key) name. The caller clears PLACE. */
static int find_place(Call *call, Place *place) {
  Object holder;
  *place = (Place){0};
  TRY(call_object(call, 0, &holder));
  return path_resolve(call->store, &(Path){holder.ref, &call->argv[1], 1}, 0, place);
}

/* As find_place, but a missing key is an error, as an unknown field is. */
static int require_place(Call *call, Place *place) {
  TRY(find_place(call, place));
  if (place_exists(place)) return SQLITE_OK;
  ValueLabel key, holder;
  return fail(call->connection, "%s has no key %s", value_label(&call->argv[0], &holder),
              value_label(&call->argv[1], &key));
}

static int sql_pool_move(Call *call) {
  Place place;
  int rc = find_place(call, &place);
  if (rc == SQLITE_OK) rc = move_out(call->store, &place, &call->argv[2], &call->result);
  place_clear(&place);
  return rc;
}

static int sql_pool_consume(Call *call) {
  Place place;
  int rc = require_place(call, &place);
  if (rc == SQLITE_OK) rc = move_consume(call->store, &place, &call->result);
  place_clear(&place);
  return rc;
}

static int borrow(Call *call, AccessKind kind) {
  Place place = {0};
  bool is_whole = call->argc == 1;
  i64 id = 0;
  int rc = is_whole ? call_object(call, 0, &place.holder) : require_place(call, &place);
  if (rc == SQLITE_OK) {
    rc = access_open(call->store, &place.holder, is_whole ? NULL : &place.name, kind, &id);
  }
  place_clear(&place);
  call->result = value_integer(-id);
  return rc;
}

static int sql_pool_borrow(Call *call) {
  return borrow(call, ACCESS_SHARED);
}

static int sql_pool_borrow_mut(Call *call) {
  return borrow(call, ACCESS_MUTABLE);
}

static int sql_pool_return(Call *call) {
  call->result = value_integer(!value_is_null(&call->argv[0]));
  if (value_is_null(&call->argv[0])) return SQLITE_OK;
  i64 loan;
  if (value_whole_number(&call->argv[0], &loan)) return access_return_loan(call->store, loan);
  ValueLabel label;
  return fail(call->connection, "%s is not a loan", value_label(&call->argv[0], &label));
}

static int add_access_row(void *context, i64 id, Ref ref, const Value *place, AccessKind kind) {
  static const char *const kinds[] = {"consumed", "shared", "mutable"};
  Call *call = context;
  Object object;
  TRY(object_find(call->store, ref, &object));
  return result_rows_add(
      call->rows, (Value[]){ref_value(ref), value_text(object.type ? object.type->name : NULL),
                            place ? *place : value_null(), value_text(kinds[kind]),
                            kind == ACCESS_CONSUMED ? value_null() : value_integer(-id)});
}

static int sql_pool_accesses(Call *call) {
  return access_visit(call->store, add_access_row, call);
}

const Function own_functions[] = {
    {"pool_retain", "ref", 1, 1, WRITES, sql_pool_retain},
    {"pool_release", "ref", 1, 1, WRITES, sql_pool_release},
    {"pool_holders", "ref", 1, 1, READS | INNOCUOUS, sql_pool_holders},
    {"pool_collect", "", 0, 0, WRITES, sql_pool_collect},
    {"pool_move", "ref, field [, options]", 2, 3, WRITES, sql_pool_move},
    {"pool_consume", "ref, field", 2, 2, WRITES | NEEDS_TRANSACTION, sql_pool_consume},
    {"pool_borrow", "ref [, field]", 1, 2, WRITES | NEEDS_TRANSACTION, sql_pool_borrow},
    {"pool_borrow_mut", "ref [, field]", 1, 2, WRITES | NEEDS_TRANSACTION, sql_pool_borrow_mut},
    {"pool_return", "loan", 1, 1, WRITES, sql_pool_return},
    {"pool_accesses", "", 0, 0, READS | INNOCUOUS, sql_pool_accesses,
     "ref INTEGER, pool TEXT, field, kind TEXT, loan INTEGER"},
    {0}};
