#include "rows/row_copy.h"

#include "base/memory.h"
#include "rows/target/target.h"
#include "rows/write/writer.h"

typedef struct RowCopier {
  RowJob job;
  RowsWritten written;
} RowCopier;

static int refuse_own_copies(const RowJob *job, const SelectedTable *table, Tuples *earlier) {
  Value *identity = memory_zeroed(table->held.width, sizeof *identity);
  int rc = identity ? SQLITE_OK : SQLITE_NOMEM;
  for (int row = 0; rc == SQLITE_OK && row < table->rows.count; row++) {
    if (table->rows.at[row].role != ROW_ROOT) continue;
    tuples_read(&table->held, row, identity);
    Value fingerprint = row_fingerprint(job->source.schema, table->rules->table, identity);
    int found;
    rc = tuples_find(earlier, &fingerprint, &found);
    if (found < 0) continue;
    rc = fail(job->connection,
              "this statement itself made %s, and would go on copying its own copies; choose the"
              " keys first, in WITH chosen AS MATERIALIZED (SELECT ...)",
              selection_label(&job->selection, table, row));
  }
  sqlite3_free(identity);
  return rc;
}

static int copy_within_database(void *argument) {
  RowCopier *copier = argument;
  RowJob *job = &copier->job;
  Tuples *earlier = copier->written.fingerprints;
  TRY(row_job_select_certain(job, READ_VALUES));
  for (const TableRules *table = job->rules.root; table; table = table->next_taken) {
    if (table->has_roots_by_key && earlier->count > 0)
      TRY(refuse_own_copies(job, selected_table(&job->selection, table), earlier));
  }
  return row_write(&job->source, &job->selection, &copier->written);
}

static int copy_across_databases(void *argument) {
  RowCopier *copier = argument;
  RowJob *job = &copier->job;
  RowDatabase destination;
  int rc = row_database_open(&destination, job->request->schemas, job->into);
  if (rc == SQLITE_OK) rc = row_job_select_certain(job, READ_VALUES);
  if (rc == SQLITE_OK) rc = row_write(&destination, &job->selection, &copier->written);
  row_database_close(&destination);
  return rc;
}

/* Runs COPY, all or nothing, with the database of SCHEMA write-locked. */
static int copy_atomically(RowCopier *copier, const RowSchema *schema, Work *copy) {
  RowJob *job = &copier->job;
  const Table *table = job->table ? row_schema_table(schema, job->table->name) : NULL;
  int rc = row_write_atomically(schema, table, copy, copier);
  row_database_release_snapshot(&job->source);
  return rc;
}

static int copy_into_tables(void *argument) {
  RowCopier *copier = argument;
  RowSchema *schema;
  TRY(row_schema_open(copier->job.request->schemas, copier->job.into, &schema, NULL));
  int rc = copy_atomically(copier, schema, copy_across_databases);
  row_schema_release(schema);
  return rc;
}

static int copy_to_destination(RowCopier *copier) {
  RowJob *job = &copier->job;
  if (!job->into) return copy_atomically(copier, job->schema, copy_within_database);
  copier->written.fingerprints = NULL;
  bool is_empty;
  TRY(target_is_empty(job->connection, job->into, &is_empty));
  if (!is_empty) return copy_into_tables(copier);
  return target_fill(&(EmptyTarget){job->connection, job->schema->name, job->into,
                                    job->request->schemas->pools, copy_into_tables, copier});
}

int row_copy(const RowRequest *request, Tuples *earlier, Value *result) {
  if (value_is_null(request->roots ? request->roots : request->key)) return SQLITE_OK;
  Connection *connection = request->schemas->connection;
  earlier->key_width = earlier->width = 1;
  RowCopier copier = {.written = {.fingerprints = earlier}};
  if (!request->roots) copier.written.root_key = result;
  CopyMap *before = copy_map_retain(connection->copy_map);
  int rc = row_job_start(&copier.job, request);
  if (rc == SQLITE_OK) rc = copy_to_destination(&copier);
  if (request->roots) *result = value_integer(copier.written.count);
  /* If a trigger of another row copy made this one, copy_map goes on showing the other. */
  bool is_nested = before && before->methods->of_rows && before->running;
  copy_map_publish(connection, rc != SQLITE_OK || is_nested ? before : copier.written.map);
  copy_map_release(copier.written.map);
  copy_map_release(before);
  return row_job_end(&copier.job, rc);
}
