/*
** A quick way to see that no row which stays points at a selected one. It serves a foreign key to
** rowids that fill most of their span, from the lowest to the highest: one range of an index, or
** one scan, then covers them all.
*/
#ifndef COPYEXT_ROWS_REMOVE_SPAN_H
#define COPYEXT_ROWS_REMOVE_SPAN_H

#include "rows/select/selection.h"

/* Sets *IS_CLEAR if LINK, which is resolved, has no outsiders. False says nothing. */
int span_is_clear(RowSelection *selection, const TableLink *link, bool *is_clear);

#endif
