/* Inserts copies of rows of one table, whose new values are worked out, with one statement. */
#ifndef COPYEXT_ROWS_WRITE_INSERT_H
#define COPYEXT_ROWS_WRITE_INSERT_H

#include "rows/write/written.h"

typedef struct InsertBatch {
  RowWriter *writer;
  WrittenTable *table;
  const int *rows;
  int count;
  bool is_trial; /* the caller will undo it, so nothing is to be recorded of the stored rows */
} InsertBatch;

/* Also records the new keys in the writer's map. */
int insert_batch(InsertBatch *batch);

/* A RowFeed whose value number N is what the current row's copy has in column number N. */
typedef struct CopyFeed {
  RowFeed rows;
  const WrittenTable *table;
} CopyFeed;

CopyFeed copy_feed_of(const WrittenTable *table, const int *rows, int count);

#endif
