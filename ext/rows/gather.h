/* Reads the rows to copy into memory, and finds which of them each of their links points at. */
#ifndef COPYEXT_ROWS_GATHER_H
#define COPYEXT_ROWS_GATHER_H

#include "rows/job.h"

/* Starts from the row of the root's table that has KEY. */
int gather_rows(RowJob *job, const Value *key);

/* Frees what gather_rows made. */
void gather_clear(RowJob *job);

#endif
