/* Deletes or updates a list of rows of one table, in the order of the list or all at once. */
#ifndef COPYEXT_ROWS_REMOVE_BATCH_H
#define COPYEXT_ROWS_REMOVE_BATCH_H

#include "rows/select/query.h"

typedef struct RowBatch {
  RowDatabase *database;
  const Table *table;
  const Tuples *identities; /* each tuple starts with the identity of a row */
  const int *indexes;       /* of the tuples to use; NULL for the first `count` */
  int count;
  bool is_indivisible; /* the rows may point at each other, so they need a single statement */
} RowBatch;

/* How a statement names its rows. A run is of rowids. */
typedef enum BatchForm { FORM_LIST, FORM_ONE_ROW, FORM_RUN, BATCH_FORM_COUNT } BatchForm;

/* Keeps the SQL of one table's statements, for query_open. It starts zeroed. */
typedef struct BatchTexts {
  const char *at[BATCH_FORM_COUNT];
} BatchTexts;

/* Refuses if a trigger keeps one of the rows. */
int batch_delete(const RowBatch *batch, BatchTexts *texts);

/* ASSIGNMENTS is the SQL after SET. As in SQLite's own actions, any conflict is an error. */
int batch_update(const RowBatch *batch, const char *assignments);

/* Such as "1 row" or "2 rows", for a format of "%d row%s". */
static inline const char *rows_plural(int count) {
  return count == 1 ? "" : "s";
}

#endif
