#include "rows/row_copy.h"

#include "rows/rules/ownership.h"
#include "rows/write/writer.h"

typedef struct RowCopier {
  RowJob job;
  RowDestination destination;
  Tuples *earlier;
  CopyMap *map;
  Value *new_key;
} RowCopier;

static int refuse_own_copy(RowCopier *copier, const SelectedTable *roots) {
  const RowJob *job = &copier->job;
  Tuples *earlier = copier->earlier;
  if (earlier->width != roots->tuples.key_width) {
    tuples_clear(earlier);
    earlier->key_width = earlier->width = roots->tuples.key_width;
  }
  int found;
  TRY(tuples_find(earlier, roots->tuples.at[job->root], &found));
  if (found < 0) return SQLITE_OK;
  ValueLabel label;
  return fail(job->source.connection,
              "this statement itself made %s %s, and would go on copying its own copies; choose the"
              " keys first, in WITH chosen AS MATERIALIZED (SELECT ...)",
              job->root_table->name, value_label(job->request->key, &label));
}

static int read_new_key(const CopyMap *map, int index, Value *key) {
  CopyPair pair;
  TRY(map->methods->read(map, index, &pair));
  value_clear(&pair.original);
  *key = pair.made;
  return value_keep(key);
}

static int select_and_write(void *argument) {
  RowCopier *copier = argument;
  RowJob *job = &copier->job;
  bool any_ambiguous;
  TRY(row_job_decide(job));
  TRY(ownership_widen(&job->rules, &any_ambiguous));
  if (any_ambiguous) return ownership_refuse_ambiguous(&job->rules);
  TRY(row_job_select(job));
  const SelectedTable *roots = selected_table(&job->selection, job->rules.root);
  TRY(refuse_own_copy(copier, roots));
  TRY(row_write(&copier->destination, &job->selection, copier->earlier, &copier->map));
  return read_new_key(copier->map, roots->rows.at[job->root].position, copier->new_key);
}

int row_copy(Connection *connection, const RowRequest *request, Tuples *earlier, Value *new_key) {
  if (value_is_null(request->key)) return SQLITE_OK;
  RowCopier copier = {.earlier = earlier, .new_key = new_key};
  copier.destination.database = &copier.job.source;
  CopyMap *before = copy_map_retain(connection->copy_map);
  int rc = row_job_start(&copier.job, connection, request);
  if (rc == SQLITE_OK)
    rc =
        row_write_atomically(&copier.destination, copier.job.root_table, select_and_write, &copier);
  /* If a trigger of another row copy made this one, copy_map goes on showing the other. */
  bool is_nested = before && before->methods->of_rows && before->running;
  copy_map_publish(connection, rc != SQLITE_OK || is_nested ? before : copier.map);
  copy_map_release(copier.map);
  copy_map_release(before);
  return row_job_end(&copier.job, rc);
}
