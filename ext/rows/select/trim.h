/*
** Leaves rows out of a selection again, with whatever only they brought in:
**
**   "within"   the rows of some tables that point outside the selection;
**   "prune"    the rows whose CASCADE keys point at a row that is "left behind". That is one which
**              is not selected, though CASCADE keys lead from it to a row that is;
**   a removal  the parts that a row which stays has as parts too.
*/
#ifndef COPYEXT_ROWS_SELECT_TRIM_H
#define COPYEXT_ROWS_SELECT_TRIM_H

#include "rows/select/selection.h"

bool trim_has_work(const RowRules *rules);

/* Needs the links' targets. Afterwards none of them is a row that is left out. */
int trim_selection(RowSelection *selection);

#endif
