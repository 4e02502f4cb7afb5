#include "rows/select/link_counts.h"

#include "base/memory.h"
#include "rows/rules/ownership.h"
#include "rows/select/filter.h"
#include "rows/select/referrers.h"
#include "rows/select/trim.h"

i64 count_taken_by(const RowSelection *selection, const TableRules *table, const TableLink *link) {
  const SelectedTable *selected = selected_table(selection, table);
  i64 count = 0;
  for (int i = 0; i < selected->order.count; i++)
    count += selected_via(selection, &selected->rows.at[selected->order.at[i]]) == link;
  return count;
}

i64 count_pointing_inside(const RowSelection *selection, const TableLink *link) {
  const SelectedLink *selected = selected_link(selection, link);
  i64 count = 0;
  for (int i = 0; selected && i < selected->child->order.count; i++) {
    EdgeRange edges = edges_of_row(selected, selected->child->order.at[i]);
    while (edges.first < edges.end && selected->targets.at[edges.first] < 0)
      edges.first++;
    count += edges.first < edges.end;
  }
  return count;
}

int count_filled(RowSelection *selection, const TableRules *table, const ColumnSet *columns,
                 const RowFilter *filter, i64 *count) {
  const SelectedTable *selected = selected_table(selection, table);
  RowTuple tuple = {0};
  int rc = SQLITE_OK;
  *count = 0;
  for (int i = 0; i < selected->order.count && rc == SQLITE_OK; i++) {
    rc = selection_read(selection, selected, selected->order.at[i], READ_LINKS, &tuple);
    bool counts = rc == SQLITE_OK;
    for (int j = 0; counts && j < columns->count; j++)
      counts = !value_is_null(&tuple.at[tuple_position(selected, columns->at[j])]);
    if (counts) rc = filter_test(selection, filter, tuple.at, &counts);
    *count += counts;
  }
  filters_stop(selection);
  row_tuple_clear(&tuple);
  return rc;
}

bool link_may_leave_rows(const RowRules *rules, const TableLink *link) {
  if (!link->is_followed) return ownership_leaves_referrers(rules, link);
  return link->child->filter || trim_has_work(rules);
}

typedef struct LeftBehind {
  RowSelection *selection;
  Value *identity; /* room for that of a referrer */
  Tuples counted;  /* the identities so far, since an embedded link visits a row for each key */
  i64 count;
} LeftBehind;

static int count_if_left_behind(void *context, const TableLink *link, sqlite3_stmt *stmt) {
  LeftBehind *left = context;
  int row = -1;
  TRY(query_view(left->selection->source, stmt, 0, left->counted.width, left->identity));
  if (link->child->is_read) {
    SelectedTable *child = selected_table(left->selection, link->child);
    TRY(tuples_find(&child->held, left->identity, &row));
    if (row >= 0 && child->rows.at[row].role != ROW_LEFT_OUT) return SQLITE_OK;
  }
  if (link->embedding) {
    TRY(tuples_find(&left->counted, left->identity, &row));
    if (row >= 0) return SQLITE_OK;
    TRY(tuples_append(&left->counted, left->identity));
  }
  left->count++;
  return SQLITE_OK;
}

int count_referrers_left(RowSelection *selection, const TableLink *link, const IndexList *parents,
                         i64 *count) {
  int width = link->child->table->identity.count;
  LeftBehind left = {selection, memory_zeroed(width, sizeof(Value)), {width, width}};
  RowReferrers *search = NULL;
  int rc =
      left.identity ? row_referrers_new(selection, link, parents, true, &search) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) rc = row_referrers_run(search, count_if_left_behind, &left);
  *count = left.count;
  row_referrers_free(search);
  filters_stop(selection);
  tuples_clear(&left.counted);
  sqlite3_free(left.identity);
  return rc;
}

int count_left_behind(RowSelection *selection, RowRules *rules, TableLink *link, i64 *count) {
  assert(rules == selection->rules);
  const SelectedTable *parent = selected_table(selection, link->parent);
  IndexList owners = {0};
  int rc = rules_resolve_link(rules, link);
  *count = 0;
  for (int i = 0; i < parent->order.count && rc == SQLITE_OK; i++) {
    int row = parent->order.at[i];
    if (role_owns_through(parent->rows.at[row].role, link)) rc = index_list_add(&owners, row);
  }
  if (rc == SQLITE_OK && link_is_resolved(link))
    rc = count_referrers_left(selection, link, &owners, count);
  index_list_clear(&owners);
  return rc;
}
