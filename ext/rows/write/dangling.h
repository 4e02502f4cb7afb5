/*
** A key that points at nothing, such as 0 for "none", is copied as it is. In another database it
** might then point at a stranger.
*/
#ifndef COPYEXT_ROWS_WRITE_DANGLING_H
#define COPYEXT_ROWS_WRITE_DANGLING_H

#include "rows/write/written.h"

/* Refuses such a copy. Call it once all are written, since the stranger may be one of them. */
int check_dangling_keys(RowWriter *writer);

#endif
