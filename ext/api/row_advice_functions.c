/* row_advice, row_suggest and row_dot. */
#include "api/row_call.h"
#include "rows/advice/row_advice.h"
#include "rows/row_dot.h"

static int add_advice_row(void *rows, const RowAdvice *advice) {
  return result_rows_add(rows, (Value[]){value_text(advice->kind), value_text(advice->subject),
                                         value_integer(advice->count), value_text(advice->message),
                                         value_text(advice->options)});
}

static int sql_row_advice(Call *call) {
  RowRequest request = row_request_of(call, PURPOSE_EITHER);
  return value_is_null(request.roots) ? SQLITE_OK
                                      : row_advice(&request, add_advice_row, call->rows);
}

static int sql_row_suggest(Call *call) {
  RowRequest request = row_request_of(call, PURPOSE_EITHER);
  return value_is_null(request.roots) ? SQLITE_OK : row_suggest(&request, &call->result);
}

static int sql_row_dot(Call *call) {
  RowRequest request = row_request_of(call, PURPOSE_EITHER);
  return value_is_null(request.roots) ? SQLITE_OK : row_dot(&request, &call->result);
}

const Function row_advice_functions[] = {
    {"row_advice", "roots [, options]", 1, 2, DIRECT_ONLY, sql_row_advice,
     "kind TEXT, subject TEXT, count INTEGER, message TEXT, options TEXT, roots HIDDEN,"
     " given_options HIDDEN"},
    {"row_suggest", "roots [, options]", 1, 2, DIRECT_ONLY, sql_row_suggest},
    {"row_dot", "roots [, options]", 1, 2, DIRECT_ONLY, sql_row_dot},
    {0}};
