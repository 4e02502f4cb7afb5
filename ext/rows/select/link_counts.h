/* Counts what a link does in a selection, for the plan, the picture and the advice. */
#ifndef COPYEXT_ROWS_SELECT_LINK_COUNTS_H
#define COPYEXT_ROWS_SELECT_LINK_COUNTS_H

#include "rows/select/selection.h"

/* The selected rows of TABLE that LINK was the first to take. */
i64 count_taken_by(const RowSelection *selection, const TableRules *table, const TableLink *link);

/* The selected rows that point through LINK at a selected or mapped row. */
i64 count_pointing_inside(const RowSelection *selection, const TableLink *link);

/* The selected rows of TABLE that have no NULL in COLUMNS, and pass FILTER unless it is NULL. */
int count_filled(RowSelection *selection, const TableRules *table, const ColumnSet *columns,
                 const RowFilter *filter, i64 *count);

/* The selected rows that have a key of LINK, wherever it points. */
static inline int count_holding_key(RowSelection *selection, const TableLink *link, i64 *count) {
  return count_filled(selection, link->child, &link->from, link->filter, count);
}

/*
** Whether the rules may leave rows that refer to owned ones through LINK. Not if it is ambiguous.
*/
bool link_may_leave_rows(const RowRules *rules, const TableLink *link);

/* The rows that are not selected, and refer through LINK to one of PARENTS. LINK is resolved. */
int count_referrers_left(RowSelection *selection, const TableLink *link, const IndexList *parents,
                         i64 *count);

/* The same, for the parents that would own them. It resolves LINK among the selection's RULES. */
int count_left_behind(RowSelection *selection, RowRules *rules, TableLink *link, i64 *count);

#endif
