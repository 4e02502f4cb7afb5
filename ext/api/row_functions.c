/* deep_copy_row and copy_row_plan. */
#include "api/call.h"
#include "base/memory.h"
#include "rows/row_copy.h"
#include "rows/row_plan.h"

enum { MOST_NESTED_ROW_COPIES = 100 };

static void earlier_copies_free(void *earlier) {
  tuples_clear(earlier);
  sqlite3_free(earlier);
}

/* Tells rows/, which does not know of pools, whether TABLE is a pool or a pool's storage. */
static int table_stores_pools(void *stores, const char *schema, const char *table, bool *found) {
  Store *store;
  TRY(stores_find(stores, schema, &store));
  TRY(store_enter(store));
  *found = catalog_is_storage(store->catalog, table);
  store_leave(store);
  return SQLITE_OK;
}

static RowRequest row_request_of(Call *call) {
  return (RowRequest){&call->argv[0],
                      &call->argv[1],
                      &call->argv[2],
                      {table_stores_pools, &call->extension->stores}};
}

static int sql_deep_copy_row(Call *call) {
  if (call->connection->depth > MOST_NESTED_ROW_COPIES) {
    return fail(call->connection, "triggers have nested copies more than %d deep",
                MOST_NESTED_ROW_COPIES);
  }
  /*
  ** The copies that earlier calls in this statement made. SQLite keeps this auxiliary data until
  ** the statement ends, provided that the table's name is a constant.
  */
  Tuples *kept = sqlite3_get_auxdata(call->context, 0);
  Tuples *earlier = kept ? kept : memory_zeroed(1, sizeof *earlier);
  if (!earlier) return SQLITE_NOMEM;
  RowRequest request = row_request_of(call);
  int rc = row_copy(call->connection, &request, earlier, &call->result);
  if (!kept) sqlite3_set_auxdata(call->context, 0, earlier, earlier_copies_free);
  return rc;
}

static int add_step_row(void *rows, const RowStep *step) {
  return result_rows_add(rows, (Value[]){value_text(step->source), value_text(step->via),
                                         value_text(step->action), value_integer(step->count)});
}

static int sql_copy_row_plan(Call *call) {
  RowRequest request = row_request_of(call);
  return row_copy_plan(call->connection, &request, add_step_row, call->rows);
}

/*
** copy_row_plan only reads, but is not INNOCUOUS: with it, a view in an untrusted file could probe
** the tables of the connection's other databases.
*/
const Function row_functions[] = {
    {"deep_copy_row", "table, key [, options]", 2, 3, 0, sql_deep_copy_row},
    {"copy_row_plan", "table, key [, options]", 2, 3, 0, sql_copy_row_plan,
     "source TEXT, via TEXT, action TEXT, count INTEGER, root_table HIDDEN, root_key HIDDEN,"
     " options HIDDEN"},
    {0}};
