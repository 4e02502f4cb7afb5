/* Inserts the copies of some rows of one table with one statement. */
#ifndef COPYEXT_ROWS_WRITE_INSERT_H
#define COPYEXT_ROWS_WRITE_INSERT_H

#include "rows/write/written.h"

typedef struct InsertBatch {
  RowWriter *writer;
  WrittenTable *table;
  const WrittenRow *rows;
  int count;
  bool is_trial; /* the caller will undo it, so nothing is to be recorded of the stored row */
} InsertBatch;

/* remap_row has worked out the first row. The others are worked out as SQLite asks for them. */
int insert_batch(const InsertBatch *batch);

#endif
