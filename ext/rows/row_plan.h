/* What a row copy would do, link by link. */
#ifndef COPYEXT_ROWS_ROW_PLAN_H
#define COPYEXT_ROWS_ROW_PLAN_H

#include "rows/job.h"

/* A row of copy_row_plan, as docs/reference/row-options.md describes it. */
typedef struct RowStep {
  const char *source, *via, *action;
  i64 count;
} RowStep;

typedef int RowStepVisitor(void *context, const RowStep *step);

/* Writes nothing. */
int row_copy_plan(const RowRequest *request, RowStepVisitor *visitor, void *context);

#endif
