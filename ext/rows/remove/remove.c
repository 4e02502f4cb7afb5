#include "rows/remove/remove.h"

#include "rows/remove/cycles.h"
#include "rows/remove/outsiders.h"

static int delete_selected_rows(RowRemover *remover) {
  TRY(remover_delete_ready(remover));
  while (remover->rows_left > 0) {
    TRY(cycles_break_one(remover));
    TRY(remover_delete_ready(remover));
  }
  return SQLITE_OK;
}

RowExtent row_remove_extent(const RowRules *rules) {
  return remover_needs_order(rules) ? READ_LINKS : READ_KEYS;
}

int row_remove(RowRules *rules, RowSelection *selection, i64 *count) {
  assert(rules == selection->rules && rules->is_removal);
  TRY(outsiders_settle(rules, selection));
  RowRemover remover;
  int rc = remover_start(&remover, selection);
  *count = remover.rows_left;
  if (rc == SQLITE_OK) rc = delete_selected_rows(&remover);
  remover_clear(&remover);
  return rc;
}
