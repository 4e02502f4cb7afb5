/* Rows that were inserted together have rowids in a row, and BETWEEN is much cheaper than IN. */
#ifndef COPYEXT_ROWS_REMOVE_ROWID_RUNS_H
#define COPYEXT_ROWS_REMOVE_ROWID_RUNS_H

#include "base/tuples.h"

/* Some of the tuples of a table that has rowids. */
typedef struct RowidList {
  const Tuples *tuples;
  const int *indexes; /* NULL for the first `count` */
  int count;
} RowidList;

static inline i64 rowid_at(RowidList list, int at) {
  return tuples_value(list.tuples, list.indexes ? list.indexes[at] : at, 0).integer;
}

/* The position after the run that starts at FIRST, in which each rowid is one above the last. */
static inline int rowid_run_end(RowidList list, int first) {
  int end = first + 1;
  for (i64 last = rowid_at(list, first); end < list.count && last < INT64_MAX; end++) {
    if (rowid_at(list, end) != ++last) break;
  }
  return end;
}

#endif
