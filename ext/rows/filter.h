/*
** Tests rows against a "where".
**
** SQLite does the comparing, so that a column's affinity and collation apply. It builds an index of
** the values of an IN once for each run of a statement. So a filter has one statement, which runs
** until filter_finish and gives a result row for each row that is tested.
*/
#ifndef COPYEXT_ROWS_FILTER_H
#define COPYEXT_ROWS_FILTER_H

#include "rows/job.h"

/* Whether the row that has IDENTITY passes FILTER. Every row passes a NULL filter. */
int filter_test(RowJob *job, RowFilter *filter, const Value *identity, bool *passes);

void filter_finish(RowFilter *filter);

#endif
