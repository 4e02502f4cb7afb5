/* Deals with "outsiders": the rows that a removal leaves, and that point at a row that it takes. */
#ifndef COPYEXT_ROWS_REMOVE_OUTSIDERS_H
#define COPYEXT_ROWS_REMOVE_OUTSIDERS_H

#include "rows/select/selection.h"

/*
** Sets the outsiders' keys that have ON DELETE SET NULL or SET DEFAULT. If there are outsiders by
** any other link, it first refuses, with each such link and its count.
*/
int outsiders_settle(RowRules *rules, RowSelection *selection);

#endif
