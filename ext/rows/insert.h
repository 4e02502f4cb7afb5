/* Writes the copies: a statement for each run of rows of one table, where the table allows it. */
#ifndef COPYEXT_ROWS_INSERT_H
#define COPYEXT_ROWS_INSERT_H

#include "base/copy_map.h"
#include "rows/job.h"

/* What atomic_run needs for a write to JOB's schema; NULL without memory. */
const char *insert_atomic_target(RowJob *job);

/* Writes ROWS in that order, and records their keys in MAP. Runs inside atomic_run of TARGET. */
int insert_copies(RowJob *job, const char *target, const TableRow *rows, int count, CopyMap *map);

#endif
