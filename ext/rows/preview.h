/* What a row copy would do, link by link. */
#ifndef COPYEXT_ROWS_PREVIEW_H
#define COPYEXT_ROWS_PREVIEW_H

#include "rows/job.h"
#include "rows/row_copy.h"

/* JOB has its ownership settled. */
int preview_rows(RowJob *job, const Value *key, RowStepVisitor *visitor, void *context);

#endif
