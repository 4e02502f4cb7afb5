/* Decides which tables are copied and which links are followed, without looking at any row. */
#ifndef COPYEXT_ROWS_OWNERSHIP_H
#define COPYEXT_ROWS_OWNERSHIP_H

#include "rows/job.h"

/* Takes in what the schema and the options make certain. */
int ownership_settle(RowJob *job);

/* Then marks and follows the ambiguous links, so as to reach those that lie behind them. */
int ownership_widen(RowJob *job, bool *ambiguous);

/* The error that lists the ambiguous links. */
int ownership_refuse(RowJob *job);

/* Whether LINK leads from a copied table to rows that it does not bring in, and is not in doubt. */
bool ownership_leaves(const RowJob *job, const TableLink *link);

#endif
