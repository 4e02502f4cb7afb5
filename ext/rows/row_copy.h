/* Copies a row of an ordinary table with the rows that it owns. job.h tells how. */
#ifndef COPYEXT_ROWS_ROW_COPY_H
#define COPYEXT_ROWS_ROW_COPY_H

#include "base/connection.h"
#include "rows/job.h"

typedef struct RowRequest {
  const Value *table, *key, *options;
  PoolClaimFinder *find_claim;
  void *claim_context;
} RowRequest;

/*
** All or nothing. The caller clears *NEW_KEY. EARLIER starts zeroed, and collects the rows that the
** calling statement has added to the root's table; a root that is among them is refused.
*/
int row_copy(Connection *connection, const RowRequest *request, Tuples *earlier, Value *new_key);

typedef struct RowStep {
  const char *source, *via, *action;
  i64 count;
} RowStep;

typedef int RowStepVisitor(void *context, const RowStep *step);

/* Tells what row_copy would do, and writes nothing. */
int row_copy_plan(Connection *connection, const RowRequest *request, RowStepVisitor *visitor,
                  void *context);

#endif
