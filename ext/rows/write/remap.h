/* Works out the new values of a row's copy, pointing its links at the copies of their targets. */
#ifndef COPYEXT_ROWS_WRITE_REMAP_H
#define COPYEXT_ROWS_WRITE_REMAP_H

#include "rows/write/written.h"

/* Marks ROW as placed. A link that has to take its stand-in lists the row in its `to_repoint`. */
int remap_row(RowWriter *writer, WrittenTable *table, int row);

#endif
