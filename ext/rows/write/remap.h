/*
** Works out what a row's copy has, pointing its links at the copies of their targets. A value is
** absent if only inserting some row will tell it.
*/
#ifndef COPYEXT_ROWS_WRITE_REMAP_H
#define COPYEXT_ROWS_WRITE_REMAP_H

#include "rows/write/written.h"

/* A column may refer to one that itself refers to another, and so on. */
enum { MOST_LINKS_IN_A_CHAIN = 100 };

/* What the copy of ROW has in COLUMN, where the original has ORIGINAL. */
int remap_value(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                Value original, Value *value);

/*
** The same, as another row asks it of a COLUMN for which column_is_needed holds. Once ROW has
** answered, it can no longer get a counterpart. DEPTH counts the links that have led to it.
*/
int remap_foresee(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column, int depth,
                  Value *value);

/* The link through which ROW's copy gets a new value in COLUMN, or NULL. */
const ColumnSource *remap_source(const WrittenTable *table, int row, const WrittenColumn *column);

/* Whether COLUMN has the rule "random", or gets its values from a column that has. */
bool column_is_masked(const WrittenColumn *column);

/*
** Fills in the table's `copy` for ROW, which row_writer_load has read, and marks it as placed. A
** link that has to take its stand-in lists the row in its `to_repoint`.
*/
int remap_row(RowWriter *writer, WrittenTable *table, int row);

#endif
