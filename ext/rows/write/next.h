/* The rule "next": integers above those that a column has, in the order of the originals. */
#ifndef COPYEXT_ROWS_WRITE_NEXT_H
#define COPYEXT_ROWS_WRITE_NEXT_H

#include "rows/write/written.h"

/* Gives ROW its integer. Call it once for a row, or again only if COLUMN is not stored. */
int next_integer(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                 Value *made);

/* Moves TABLE's next integers past any that a trigger, or "set", has taken meanwhile. */
int next_integers_skip_taken(RowWriter *writer, WrittenTable *table);

#endif
