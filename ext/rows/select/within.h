/*
** The option "within": leaves out the rows that point outside the selection, and what only they
** own.
*/
#ifndef COPYEXT_ROWS_SELECT_WITHIN_H
#define COPYEXT_ROWS_SELECT_WITHIN_H

#include "rows/select/selection.h"

/* Needs the links' targets. Afterwards none of them is a row that is left out. */
int within_apply(RowSelection *selection);

#endif
