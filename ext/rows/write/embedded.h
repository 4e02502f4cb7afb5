/* Points the keys inside a value at copies, and keeps every other byte. */
#ifndef COPYEXT_ROWS_WRITE_EMBEDDED_H
#define COPYEXT_ROWS_WRITE_EMBEDDED_H

#include "rows/write/written.h"

/* As remap_value, for a COLUMN that has `embedded_sources`. DEPTH is as in remap_foresee. */
int embedded_remap(RowWriter *writer, WrittenTable *table, int row, const WrittenColumn *column,
                   const Value *original, int depth, Value *value);

#endif
