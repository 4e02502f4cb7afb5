/*
** Tests rows against a "where".
**
** SQLite does the comparing, so that a column's affinity and collation apply. Each filter is a
** StandingQuery, which runs until filters_stop.
*/
#ifndef COPYEXT_ROWS_SELECT_FILTER_H
#define COPYEXT_ROWS_SELECT_FILTER_H

#include "rows/select/selection.h"

/* Whether the row that has IDENTITY passes FILTER. Every row passes a NULL filter. */
int filter_test(RowSelection *selection, const RowFilter *filter, const Value *identity,
                bool *passes);

/*
** Opens a query of the COLUMNS of all the rows that pass FILTER. It lasts until filters_stop, and
** FILTER can be used in no other way meanwhile.
*/
int filter_open_rows(RowSelection *selection, const RowFilter *filter, const ColumnSet *columns,
                     sqlite3_stmt **stmt);

/* Names FILTER in the error, if RC is one that its condition may have caused. Passes RC on. */
int filter_explain(const RowSelection *selection, const RowFilter *filter, int rc);

/* Ends the statements of the filters. A later filter_test starts its own anew. */
void filters_stop(RowSelection *selection);

#endif
