#include "rows/row_removal.h"

#include "rows/remove/remove.h"
#include "rows/write/writer.h"

typedef struct RowRemoval {
  RowJob job;
  i64 count;
} RowRemoval;

static int select_and_remove(void *argument) {
  RowRemoval *removal = argument;
  RowJob *job = &removal->job;
  TRY(row_job_decide_certain(job));
  TRY(row_job_select(job, row_remove_extent(&job->rules)));
  return row_remove(&job->rules, &job->selection, &removal->count);
}

int row_removal(const RowRequest *request, Value *result) {
  if (value_is_null(request->roots)) return SQLITE_OK;
  RowRemoval removal = {0};
  RowJob *job = &removal.job;
  int rc = row_job_start(job, request);
  if (rc == SQLITE_OK)
    rc = row_write_atomically(job->schema, job->table, select_and_remove, &removal);
  *result = value_integer(removal.count);
  return row_job_end(job, rc);
}
