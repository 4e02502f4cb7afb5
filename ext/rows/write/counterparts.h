/* Looks in the destination for the row that is to stand in for a copy. */
#ifndef COPYEXT_ROWS_WRITE_COUNTERPARTS_H
#define COPYEXT_ROWS_WRITE_COUNTERPARTS_H

#include "rows/write/written.h"

/* A search of one table by some columns. The caller sets the first four and zeroes the rest. */
typedef struct CounterpartSearch {
  RowWriter *writer;
  WrittenTable *table;
  WrittenColumns columns;
  const char **collations; /* those of an index, or NULL */

  Callback found; /* gets the needed columns of each row that is found */
  int row;
  int rc; /* of `found` */
  StandingQuery standing;
  const char *text; /* for query_open */
} CounterpartSearch;

/*
** If a row has these VALUES, it becomes the counterpart of ROW. A second one is an error. The first
** function is quick without an index, but needs counterpart_search_close before any write.
*/
int counterpart_seek_among_many(CounterpartSearch *search, int row, const Value *values);
int counterpart_seek(CounterpartSearch *search, int row, const Value *values);
void counterpart_search_close(CounterpartSearch *search);

/* Finds the counterparts that "map" names. */
int counterparts_of_map(RowWriter *writer);

#endif
