#include "rows/row_copy.h"

#include "base/atomic.h"
#include "rows/discover.h"
#include "rows/gather.h"
#include "rows/insert.h"
#include "rows/key_map.h"
#include "rows/ownership.h"
#include "rows/preview.h"
#include "rows/request.h"
#include "rows/rules.h"
#include "rows/sequence.h"

static int row_job_start(RowJob *job, Connection *connection, const RowRequest *request) {
  *job = (RowJob){connection, .constants = {1, 1}, .find_claim = request->find_claim,
                  .claim_context = request->claim_context};
  TRY(statements_new(connection, &job->statements));
  return discover_root(job, request->table);
}

static int row_job_plan(RowJob *job, const Value *options) {
  TRY(discover_links(job));
  TRY(request_read(job, options));
  return ownership_settle(job);
}

static int row_job_end(RowJob *job, int rc) {
  if (job->advice_status != SQLITE_OK) {
    rc = job->advice_status;
    error_clear(job->connection);
    if (job->advice_error) error_set(job->connection, "%s", job->advice_error);
  }
  gather_clear(job);
  statements_free(job->statements);
  tuples_clear(&job->constants);
  arena_clear(&job->arena);
  return rc;
}

typedef struct RowCopier {
  RowJob job;
  const RowRequest *request;
  const char *target;
  Tuples *earlier;
  CopyMap *map;
  Value *new_key;
} RowCopier;

static int refuse_own_copy(RowCopier *copier) {
  const Table *root = copier->job.root;
  Tuples *earlier = copier->earlier;
  if (earlier->width != root->identity.count) {
    tuples_clear(earlier);
    earlier->key_width = earlier->width = root->identity.count;
  }
  int found;
  TRY(tuples_find(earlier, root->rows.at[0], &found));
  if (found < 0) return SQLITE_OK;
  ValueLabel label;
  return fail(copier->job.connection,
              "this statement itself made %s %s, and would go on copying its own copies; choose the"
              " keys first, in WITH chosen AS MATERIALIZED (SELECT ...)",
              root->name, value_label(copier->request->key, &label));
}

static int remember_own_copies(RowCopier *copier) {
  const Table *root = copier->job.root;
  Value *identity = arena_zeroed(&copier->job.arena, root->identity.count, sizeof *identity);
  if (!identity) return SQLITE_NOMEM;
  for (int i = 0; i < root->order.count; i++) {
    for (int j = 0; j < root->identity.count; j++)
      identity[j] = *copied_value(root, root->order.at[i], root->identity.at[j]);
    TRY(tuples_append(copier->earlier, identity));
  }
  return SQLITE_OK;
}

static int copy_rows_atomically(void *argument) {
  RowCopier *copier = argument;
  RowJob *job = &copier->job;
  bool ambiguous;
  TRY(row_job_plan(job, copier->request->options));
  TRY(ownership_widen(job, &ambiguous));
  if (ambiguous) return ownership_refuse(job);
  TRY(gather_rows(job, copier->request->key));
  TRY(refuse_own_copy(copier));
  TRY(rules_settle(job));
  TableRow *rows;
  int count;
  TRY(sequence_rows(job, &rows, &count));
  TRY(key_map_new(job, &copier->map));
  TRY(insert_copies(job, copier->target, rows, count, copier->map));
  TRY(remember_own_copies(copier));
  return key_map_root(copier->map, job, copier->new_key);
}

int row_copy(Connection *connection, const RowRequest *request, Tuples *earlier, Value *new_key) {
  if (value_is_null(request->key)) return SQLITE_OK;
  RowCopier copier = {.request = request, .earlier = earlier, .new_key = new_key};
  CopyMap *outer = copy_map_retain(connection->copy_map);
  int rc = row_job_start(&copier.job, connection, request);
  if (rc == SQLITE_OK) {
    copier.target = insert_atomic_target(&copier.job);
    rc = copier.target
             ? atomic_run(copier.job.statements, copier.target, copy_rows_atomically, &copier)
             : SQLITE_NOMEM;
  }
  if (copier.map) copier.map->running = false;
  bool is_nested = outer && outer->methods->of_rows && outer->running;
  copy_map_publish(connection, rc != SQLITE_OK || is_nested ? outer : copier.map);
  copy_map_release(copier.map);
  copy_map_release(outer);
  return row_job_end(&copier.job, rc);
}

int row_copy_plan(Connection *connection, const RowRequest *request, RowStepVisitor *visitor,
                  void *context) {
  if (value_is_null(request->key)) return SQLITE_OK;
  RowJob job;
  int rc = row_job_start(&job, connection, request);
  if (rc == SQLITE_OK) rc = row_job_plan(&job, request->options);
  if (rc == SQLITE_OK) rc = preview_rows(&job, request->key, visitor, context);
  return row_job_end(&job, rc);
}
