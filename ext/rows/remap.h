/* Works out the new values of a row's copy, pointing its links at the copies of their targets. */
#ifndef COPYEXT_ROWS_REMAP_H
#define COPYEXT_ROWS_REMAP_H

#include "rows/job.h"

/* A link that has to take its stand-in lists the row in its `to_repoint`. */
int remap_row(RowJob *job, Table *table, int row);

/* Replaces the stand-ins among ROW's new values, once LINK's target is written. */
void remap_waiting(const RowJob *job, const TableLink *link, int row);

#endif
