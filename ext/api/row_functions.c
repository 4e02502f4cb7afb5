/* The functions that copy or remove ordinary rows, and those that say what they would take. */
#include "api/row_call.h"
#include "base/memory.h"
#include "rows/row_copy.h"
#include "rows/row_plan.h"
#include "rows/row_removal.h"
#include "rows/row_walk.h"

static void earlier_copies_free(void *earlier) {
  tuples_clear(earlier);
  sqlite3_free(earlier);
}

/* The copies that earlier calls in this statement made are auxiliary data, under NUMBER. */
static int copy_rows_of_request(Call *call, RowRequest request, int number) {
  TRY(row_call_check_depth(call));
  Tuples *kept = sqlite3_get_auxdata(call->context, number);
  Tuples *earlier = kept ? kept : memory_zeroed(1, sizeof *earlier);
  if (!earlier) return SQLITE_NOMEM;
  int rc = row_copy(&request, earlier, &call->result);
  if (!kept) sqlite3_set_auxdata(call->context, number, earlier, earlier_copies_free);
  return rc;
}

/* SQLite keeps the data of argument 0 until the statement ends, if the table's name is constant. */
static int sql_deep_copy_row(Call *call) {
  return copy_rows_of_request(call, row_request_of_one(call), 0);
}

/* The roots are seldom constant. Under a negative number, SQLite keeps the data regardless. */
static int sql_deep_copy_rows(Call *call) {
  enum { EARLIER_ROWS_NUMBER = -0x726f77 };
  return copy_rows_of_request(call, row_request_of(call, PURPOSE_COPY), EARLIER_ROWS_NUMBER);
}

static int sql_deep_remove_rows(Call *call) {
  TRY(row_call_check_depth(call));
  RowRequest request = row_request_of(call, PURPOSE_REMOVAL);
  return row_removal(&request, &call->result);
}

static int add_step_row(void *rows, const RowStep *step) {
  return result_rows_add(rows, (Value[]){value_text(step->source), value_text(step->via),
                                         value_text(step->action), value_integer(step->count)});
}

static int sql_copy_row_plan(Call *call) {
  RowRequest request = row_request_of_one(call);
  return row_copy_plan(&request, add_step_row, call->rows);
}

static int add_walked_row(void *rows, const WalkedRow *row) {
  return result_rows_add(rows,
                         (Value[]){value_text(row->source), value_borrow(&row->key),
                                   value_text(row->role), value_text(row->via),
                                   value_text(row->holder_source), value_borrow(&row->holder_key)});
}

static int sql_row_walk(Call *call) {
  RowRequest request = row_request_of(call, PURPOSE_EITHER);
  return row_walk(&request, add_walked_row, call->rows);
}

/*
** copy_row_plan only reads, but is not INNOCUOUS: with it, a view in an untrusted file could probe
** the tables of the connection's other databases.
*/
const Function row_functions[] = {
    {"deep_copy_row", "table, key [, options]", 2, 3, 0, sql_deep_copy_row},
    {"deep_copy_rows", "roots [, options]", 1, 2, DIRECT_ONLY, sql_deep_copy_rows},
    {"deep_remove_rows", "roots [, options]", 1, 2, DIRECT_ONLY, sql_deep_remove_rows},
    {"copy_row_plan", "table, key [, options]", 2, 3, 0, sql_copy_row_plan,
     "source TEXT, via TEXT, action TEXT, count INTEGER, root_table HIDDEN, root_key HIDDEN,"
     " options HIDDEN"},
    {"row_walk", "roots [, options]", 1, 2, DIRECT_ONLY, sql_row_walk,
     "source TEXT, key, role TEXT, via TEXT, holder_source TEXT, holder_key, roots HIDDEN,"
     " options HIDDEN"},
    {0}};
