/*
** Orders the rows so that a copy is written after the copies that it points at.
**
** This is not only for foreign keys to hold after each statement. While a statement has any
** violation outstanding, SQLite searches the child tables for every parent row that it inserts,
** which without an index is quadratic.
*/
#ifndef COPYEXT_ROWS_WRITE_ORDER_H
#define COPYEXT_ROWS_WRITE_ORDER_H

#include "rows/write/written.h"

/* Makes the writer's `order` of all the rows to copy, anew if it has one. */
int order_rows_for_writing(RowWriter *writer);

/* Whether the rows of each table will come together, since no cycle of links has two tables. */
int order_keeps_tables_whole(RowWriter *writer, bool *keeps_whole);

#endif
