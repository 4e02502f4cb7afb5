/* The key that ON DELETE SET NULL or SET DEFAULT gives a row whose parent is removed. */
#ifndef COPYEXT_ROWS_REMOVE_NEW_KEY_H
#define COPYEXT_ROWS_REMOVE_NEW_KEY_H

#include "rows/select/selection.h"

/*
** Gives the *ASSIGNMENTS that set LINK's columns, which last as long as SELECTION. *IS_SOUND says
** whether the new key is NULL or finds a row that is not selected.
*/
int new_key_of_link(RowSelection *selection, const TableLink *link, const char **assignments,
                    bool *is_sound);

#endif
