/*
** Tests rows against a "where".
**
** SQLite does the comparing, so that a column's affinity and collation apply. It builds an index of
** the values of an IN once for each run of a statement. So a filter has one statement, which runs
** until filters_stop and gives a result row for each row that is tested.
*/
#ifndef COPYEXT_ROWS_SELECT_FILTER_H
#define COPYEXT_ROWS_SELECT_FILTER_H

#include "rows/select/selection.h"

/* Whether the row that has IDENTITY passes FILTER. Every row passes a NULL filter. */
int filter_test(RowSelection *selection, const RowFilter *filter, Value *identity, bool *passes);

/* Ends the statements of the filters. A later filter_test starts its own anew. */
void filters_stop(RowSelection *selection);

#endif
