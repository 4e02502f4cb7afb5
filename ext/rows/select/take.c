/* Adds a row to a selection, or gives it a higher role. */
#include "base/memory.h"
#include "rows/select/filter.h"
#include "rows/select/gatherer.h"

/* VIEWS is room for the tuple, and has its identity already. */
static int append_result_row(RowSelection *selection, SelectedTable *table, sqlite3_stmt *stmt,
                             Value *views) {
  int known = table->held.key_width, held = table->held.width, width = table->columns.count;
  Spool *spool = &selection->spool;
  if (spool->size >> 40) return SQLITE_TOOBIG; /* for SelectedRow.record */
  SelectedRow added = {.record = (uint64_t)spool->size, .role = ROW_LEFT_OUT};
  TRY(query_view(selection->source, stmt, known, width - known, views + known));
  TRY(spool_append(spool, views + held, table->links_end - held));
  TRY(spool_append(spool, views + table->links_end, width - table->links_end));
  TRY(ARRAY_RESERVE(&table->rows));
  TRY(tuples_append(&table->held, views));
  table->rows.at[table->rows.count++] = added;
  return SQLITE_OK;
}

static int exclude_if_kept_out(Gatherer *gatherer, SelectedTable *table, int row) {
  bool passes;
  tuples_read(&table->held, row, gatherer->views);
  TRY(filter_test(gatherer->selection, table->rules->filter, gatherer->views, &passes));
  table->rows.at[row].is_excluded |= !passes || table->rules->is_skipped_whole;
  return SQLITE_OK;
}

int take_known_row(Gatherer *gatherer, SelectedTable *table, int row, Taking taking) {
  SelectedRow *taken = &table->rows.at[row];
  RowRole before = taken->role;
  if (before >= taking.role) return SQLITE_OK;
  GatheredTable *gathered = gathered_table(gatherer, table->rules);
  taken->role = taking.role;
  if (before == ROW_LEFT_OUT && role_is_copied(taking.role)) {
    taken->via = taking.via ? taking.via->number + 1 : 0;
    taken->is_upward = taking.is_upward;
    if (gathered->lists_joined) TRY(index_list_add(&gathered->joined, row));
  }
  if (taking.role == ROW_NEEDED) return exclude_if_kept_out(gatherer, table, row);
  return role_owns(taking.role) && !role_owns(before) ? index_list_add(&gathered->owners, row)
                                                      : SQLITE_OK;
}

int take_result_row(Gatherer *gatherer, SelectedTable *table, sqlite3_stmt *stmt, Taking taking,
                    int *row) {
  RowSelection *selection = gatherer->selection;
  *row = -1;
  TRY(query_view(selection->source, stmt, 0, table->held.key_width, gatherer->views));
  if (taking.role == ROW_OWNED && table->rules->filter) {
    bool passes;
    TRY(filter_test(selection, table->rules->filter, gatherer->views, &passes));
    if (!passes) return SQLITE_OK;
  }
  TRY(tuples_find(&table->held, gatherer->views, row));
  if (*row < 0) {
    *row = table->rows.count;
    TRY(append_result_row(selection, table, stmt, gatherer->views));
  }
  return take_known_row(gatherer, table, *row, taking);
}
