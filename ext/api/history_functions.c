/* Undo and redo. */
#include "api/call.h"
#include "pool/history/history.h"
#include "pool/history/log.h"

static int sql_pool_step(Call *call) {
  const Value *label = &call->argv[0];
  if (value_is_null(label) || label->type == SQLITE_BLOB) {
    ValueLabel shown;
    return fail(call->connection, "%s is not a label; give text, which may be ''",
                value_label(label, &shown));
  }
  call->result = value_integer(0);
  return history_step(call->store, label, &call->result.integer);
}

static int sql_pool_undo(Call *call) {
  return history_replay(call->store, true, &call->result);
}

static int sql_pool_redo(Call *call) {
  return history_replay(call->store, false, &call->result);
}

static int sql_pool_forget(Call *call) {
  i64 keep;
  if (!value_whole_number(&call->argv[0], &keep) || keep < 0) {
    ValueLabel shown;
    return fail(call->connection, "%s is not a number of steps to keep",
                value_label(&call->argv[0], &shown));
  }
  call->result = value_integer(0);
  return history_forget(call->store, keep, &call->result.integer);
}

static int add_history_row(void *rows, const Step *step, const Value *label, bool undone) {
  return result_rows_add(rows,
                         (Value[]){value_integer(step->number), *label, value_integer(undone)});
}

static int sql_pool_history(Call *call) {
  if (!log_is_on(call->store)) return SQLITE_OK;
  return log_visit_steps(call->store, add_history_row, call->rows);
}

const Function history_functions[] = {{"pool_step", "label", 1, 1, WRITES, sql_pool_step},
                                      {"pool_undo", "", 0, 0, WRITES, sql_pool_undo},
                                      {"pool_redo", "", 0, 0, WRITES, sql_pool_redo},
                                      {"pool_forget", "keep", 1, 1, WRITES, sql_pool_forget},
                                      {"pool_history", "", 0, 0, READS | INNOCUOUS,
                                       sql_pool_history,
                                       "step INTEGER, label TEXT, undone INTEGER"},
                                      {0}};
