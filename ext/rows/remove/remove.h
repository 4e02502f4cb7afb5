/*
** Removes the rows of a selection, with the same result whether foreign_keys is on or off.
**
**   outsiders.c   refuses if a row that stays would point at nothing, and else sets its key
**   span.c        rules out such rows quickly, in the commonest case
**   new_key.c     works out what ON DELETE SET NULL or SET DEFAULT gives such a key
**   remover.c     deletes each row before the rows that it points at
**   cycles.c      finds a way on when all the rows that are left point at each other
**   batch.c       the statements that delete or update a list of rows
**
** Since nothing points at a row by the time it is deleted, SQLite's own actions find nothing to do.
*/
#ifndef COPYEXT_ROWS_REMOVE_REMOVE_H
#define COPYEXT_ROWS_REMOVE_REMOVE_H

#include "rows/select/selection.h"

/* How much of each row the selection must read. */
RowExtent row_remove_extent(const RowRules *rules);

/* Call it inside row_write_atomically. RULES are those of SELECTION. */
int row_remove(RowRules *rules, RowSelection *selection, i64 *count);

#endif
