/* The option "seeded": deletes the rows that a trigger has just given a copy. */
#ifndef COPYEXT_ROWS_WRITE_SEEDED_H
#define COPYEXT_ROWS_WRITE_SEEDED_H

#include "rows/write/written.h"

/* Gives each table that has triggers its `seedings`. */
int seeded_prepare(RowWriter *writer);

/* These go around the insertion of one ROW. */
int seeded_before_insert(RowWriter *writer, const WrittenTable *table);
int seeded_after_insert(RowWriter *writer, const WrittenTable *table, int row);

#endif
