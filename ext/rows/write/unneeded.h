/* A product that the other database has already needs no copy of its supplier. */
#ifndef COPYEXT_ROWS_WRITE_UNNEEDED_H
#define COPYEXT_ROWS_WRITE_UNNEEDED_H

#include "rows/write/written.h"

/*
** Drops each parent or part that no copy would point at. Afterwards rows_to_copy lists neither
** those nor the rows that have counterparts.
*/
int unneeded_rows_drop(RowWriter *writer);

#endif
