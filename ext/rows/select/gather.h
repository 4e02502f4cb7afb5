/* Reads rows into a selection by following its links. */
#ifndef COPYEXT_ROWS_SELECT_GATHER_H
#define COPYEXT_ROWS_SELECT_GATHER_H

#include "rows/select/selection.h"

/* Adds, as a root, the row whose tuple is the current result of STMT. *ROW is its index. */
int gather_root(RowSelection *selection, sqlite3_stmt *stmt, int *row);

/* Adds the owned rows and the parents, and then finds the targets of the links that need them. */
int gather_from_roots(RowSelection *selection);

#endif
