/* Reads rows into a selection by following its links. */
#ifndef COPYEXT_ROWS_SELECT_GATHER_H
#define COPYEXT_ROWS_SELECT_GATHER_H

#include "rows/select/selection.h"

/* Adds every row, with its role, and finds the targets of the links that need them. */
int gather_all_rows(RowSelection *selection);

#endif
