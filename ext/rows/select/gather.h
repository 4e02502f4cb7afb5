/* Reads rows into a selection by following its links. */
#ifndef COPYEXT_ROWS_SELECT_GATHER_H
#define COPYEXT_ROWS_SELECT_GATHER_H

#include "rows/select/selection.h"

/* Whether it depends on the links' targets which rows are selected. */
bool gather_needs_targets(const RowRules *rules);

/* Adds every row, with its role, and finds the targets of the links that need them. */
int gather_all_rows(RowSelection *selection);

#endif
