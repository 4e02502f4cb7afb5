#include "graph/survey.h"

#include "base/memory.h"

/* A pool's first step towards one that cannot be copied. That one's own step has no field. */
typedef struct Peril {
  const Field *field;
  const Pool *next; /* NULL if there is no such way */
} Peril;

static const Field *field_leading_to(const Pool *pool, const Pool *type) {
  for (int i = 0; i < pool->field_count; i++) {
    const Field *field = pool->fields[i];
    if (field->kind != FIELD_STRONG || field->on_copy != ON_COPY_FOLLOW) continue;
    if (field_accepts(field, type)) return field;
  }
  return NULL;
}

/* Breadth first and backwards, from the pools that cannot be copied. QUEUE has room for all. */
static void trace_perils(const Catalog *catalog, Peril *perils, const Pool **queue) {
  int end = 0;
  for (int i = 0; i < catalog->count; i++) {
    if (catalog->at[i]->copy == COPY_NEVER) perils[i].next = queue[end++] = catalog->at[i];
  }
  for (int next = 0; next < end; next++) {
    for (int i = 0; i < catalog->count; i++) {
      if (perils[i].next || catalog->at[i]->copy != COPY_FIELDS) continue;
      const Field *field = field_leading_to(catalog->at[i], queue[next]);
      if (!field) continue;
      perils[i] = (Peril){field, queue[next]};
      queue[end++] = catalog->at[i];
    }
  }
}

static int describe_peril(const Peril *perils, const Pool *pool, char **obstacle) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (; perils[pool->index].field; pool = perils[pool->index].next) {
    sqlite3_str_appendall(text, pool->name);
    if (!pool->dynamic) sqlite3_str_appendf(text, ".%s", perils[pool->index].field->name);
    sqlite3_str_appendall(text, " -> ");
  }
  sqlite3_str_appendf(text, "%s, which %s", pool->name, pool_copy_obstacle(pool));
  return memory_finish_text(text, obstacle);
}

static int survey_pool(const Pool *pool, const Peril *perils, SurveyVisitor *visitor,
                       void *context) {
  Ints counts;
  TRY(statement_run(pool->statements,
                    SQL("SELECT (SELECT count(*) FROM %s), (SELECT count(*) FROM %s)",
                        pool->shadow[SHADOW_ROWS], pool->root->shadow[SHADOW_FREE]),
                    NULL, &counts));
  char *obstacle = NULL;
  if (perils[pool->index].next) TRY(describe_peril(perils, pool, &obstacle));
  int rc = visitor(context, &(PoolSurvey){pool, counts.at[0], counts.at[1], obstacle});
  sqlite3_free(obstacle);
  return rc;
}

int survey_pools(Store *store, SurveyVisitor *visitor, void *context) {
  const Catalog *catalog = store->catalog;
  Peril *perils = memory_zeroed(catalog->count, sizeof *perils);
  const Pool **queue = memory_zeroed(catalog->count, sizeof *queue);
  int rc = perils && queue ? SQLITE_OK : SQLITE_NOMEM;
  if (rc == SQLITE_OK) trace_perils(catalog, perils, queue);
  for (int i = 0; i < catalog->count && rc == SQLITE_OK; i++)
    rc = survey_pool(catalog->at[i], perils, visitor, context);
  sqlite3_free(perils);
  sqlite3_free(queue);
  return rc;
}
