#include "rows/job.h"

#include "rows/rules/ownership.h"
#include "rows/rules/roots.h"

static int find_database_to_write(RowJob *job) {
  const Value *typed = job->options.into;
  if (!job->request->roots) {
    return fail(job->connection, "\"into\" is an option of deep_copy_rows, as in"
                                 " deep_copy_rows('{\"table\": key}', options)");
  }
  const char *name = database_typed(job->connection, typed->bytes, typed->size);
  ValueLabel label;
  if (!name) {
    return fail(job->connection, "\"into\": no such database: %s; ATTACH it first",
                value_label(typed, &label));
  }
  if (strcmp(name, job->schema->name) != 0) job->into = name;
  return SQLITE_OK;
}

int row_job_start(RowJob *job, const RowRequest *request) {
  Connection *connection = request->schemas->connection;
  *job = (RowJob){request, connection, {connection}};
  TRY(request->roots
          ? roots_open_schema(request->schemas, request->roots, &job->schema, &job->table)
          : row_schema_open_for(request->schemas, request->table, &job->schema, &job->table));
  TRY(row_options_open(connection, request->options, &job->options));
  job->is_removal = request->purpose == PURPOSE_REMOVAL ||
                    (request->purpose == PURPOSE_EITHER && job->options.removes);
  return job->options.into && !job->is_removal ? find_database_to_write(job) : SQLITE_OK;
}

static int decide_rules(RowJob *job) {
  const RowRequest *request = job->request;
  RowRules *rules = &job->rules;
  rules_start(rules, &job->labels, job->source.schema);
  rules->function = request->function;
  rules->leaves_database = job->into != NULL;
  rules->is_removal = job->is_removal;
  rules->awaits_references = job->awaits_references;
  rules->prunes = request->roots != NULL;
  TRY(request->roots ? roots_read(rules, request->roots)
                     : roots_read_one(rules, request->table, request->key));
  TRY(row_options_read(rules, &job->options));
  return rules->root ? ownership_decide(rules) : SQLITE_OK;
}

int row_job_decide(RowJob *job) {
  TRY(row_database_open(&job->source, job->request->schemas, job->schema->name));
  return decide_rules(job);
}

int row_job_decide_again(RowJob *job, const Value *options) {
  selection_clear(&job->selection);
  rules_clear(&job->rules);
  row_options_clear(&job->options);
  TRY(row_options_open(job->connection, options, &job->options));
  return decide_rules(job);
}

int row_job_select(RowJob *job, RowExtent extent) {
  assert(!job->selection.rules);
  return selection_make(&job->selection, &job->source, &job->rules, extent);
}

int row_job_decide_certain(RowJob *job) {
  bool any_ambiguous;
  TRY(row_job_decide(job));
  TRY(ownership_widen(&job->rules, &any_ambiguous));
  return any_ambiguous ? ownership_refuse_ambiguous(&job->rules) : SQLITE_OK;
}

int row_job_select_certain(RowJob *job, RowExtent extent) {
  TRY(row_job_decide_certain(job));
  return row_job_select(job, extent);
}

int row_job_end(RowJob *job, int rc) {
  selection_clear(&job->selection);
  rules_clear(&job->rules);
  row_database_close(&job->source);
  row_schema_release(job->schema);
  row_options_clear(&job->options);
  return labels_finish(&job->labels, rc);
}
