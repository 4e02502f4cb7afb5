/*
** The rule {"sql": ...}. Each expression runs once for each row, before anything is written, so
** that its subqueries see the database as it was.
*/
#ifndef COPYEXT_ROWS_WRITE_EXPRESSIONS_H
#define COPYEXT_ROWS_WRITE_EXPRESSIONS_H

#include "rows/write/written.h"

/* Works out the value of a COLUMN that is stored, unless that is done. */
int expression_store(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column);

/* Works out all the values: first the keys, in the order of writing, and then the rest. */
int expressions_evaluate(RowWriter *writer);

/* Ends the statements of both. Call it before the first write, whatever their results. */
void expressions_close(RowWriter *writer);

#endif
