#include "rows/job.h"

#include "rows/rules/options.h"
#include "rows/rules/ownership.h"

int row_job_start(RowJob *job, Connection *connection, const RowRequest *request) {
  *job = (RowJob){request, {connection}};
  TRY(row_schema_open(&job->schema, connection, request->pools, request->table, &job->root_table));
  return row_database_open(&job->source, connection, &job->schema);
}

int row_job_decide(RowJob *job) {
  TRY(row_schema_read_keys(&job->schema));
  TRY(rules_start(&job->rules, &job->labels, &job->schema, job->root_table));
  TRY(row_options_read(&job->rules, job->request->options));
  return ownership_decide(&job->rules);
}

int row_job_select(RowJob *job) {
  assert(!job->selection.rules);
  TRY(selection_start(&job->selection, &job->source, &job->rules));
  TRY(selection_add_root(&job->selection, job->request->key, &job->root));
  return selection_complete(&job->selection);
}

int row_job_end(RowJob *job, int rc) {
  selection_clear(&job->selection);
  row_database_close(&job->source);
  rules_clear(&job->rules);
  row_schema_clear(&job->schema);
  return labels_finish(&job->labels, rc);
}
