/* Inserts a copy whose prefix or suffix may need a counter after it: `a copy 2`. */
#ifndef COPYEXT_ROWS_WRITE_COUNTER_H
#define COPYEXT_ROWS_WRITE_COUNTER_H

#include "rows/write/insert.h"

/*
** BATCH has one row. If no counter gets it past a UNIQUE index, that index's error is the result.
*/
int insert_with_counter(InsertBatch *batch);

#endif
