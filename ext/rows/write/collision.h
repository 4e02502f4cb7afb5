/* Makes sense of the error with which SQLite refused a copy. */
#ifndef COPYEXT_ROWS_WRITE_COLLISION_H
#define COPYEXT_ROWS_WRITE_COLLISION_H

#include "rows/write/written.h"

/* The index of TABLE that the current error, whose code is RC, is about; or NULL. */
const UniqueIndex *collision_index(const RowWriter *writer, const WrittenTable *table, int rc);

/* Adds the table, and the option that would help, to the current error. Passes RC on. */
int collision_explain(RowWriter *writer, const WrittenTable *table, int rc);

#endif
