#include "pool/graph/summary.h"

#include "base/memory.h"
#include "pool/schema/edge_role.h"
#include "pool/store/find.h"

/* The first step of a pool's shortest chain of fields to a pool that cannot be copied. */
typedef struct CopyBlocker {
  const Field *field; /* NULL if the pool itself cannot be copied */
  const Pool *next;   /* where `field` leads, or the pool itself; NULL if there is no chain */
} CopyBlocker;

static const Field *field_leading_to(const Pool *pool, const Pool *type) {
  for (int i = 0; i < pool->field_count; i++) {
    const Field *field = pool->fields[i];
    if (edge_in_copy(field, field->on_copy) != EDGE_FOLLOWED) continue;
    if (field_accepts(field, type)) return field;
  }
  return NULL;
}

/* Fills BLOCKERS, by Pool.index, searching backwards from the COPY_NEVER pools, breadth first. */
static void trace_blockers(const Catalog *catalog, CopyBlocker *blockers, const Pool **queue) {
  int end = 0;
  for (int i = 0; i < catalog->count; i++) {
    if (catalog->at[i]->copy == COPY_NEVER) blockers[i].next = queue[end++] = catalog->at[i];
  }
  for (int next = 0; next < end; next++) {
    for (int i = 0; i < catalog->count; i++) {
      if (blockers[i].next || catalog->at[i]->copy != COPY_FIELDS) continue;
      const Field *field = field_leading_to(catalog->at[i], queue[next]);
      if (!field) continue;
      blockers[i] = (CopyBlocker){field, queue[next]};
      queue[end++] = catalog->at[i];
    }
  }
}

static int describe_blocker(const CopyBlocker *blockers, const Pool *pool, char **obstacle) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (; blockers[pool->index].field; pool = blockers[pool->index].next) {
    sqlite3_str_appendall(text, pool->name);
    const Field *field = blockers[pool->index].field;
    if (!field->hidden) sqlite3_str_appendf(text, ".%s", field->name);
    sqlite3_str_appendall(text, " -> ");
  }
  sqlite3_str_appendf(text, "%s, which %s", pool->name, pool_copy_obstacle(pool));
  return memory_finish_text(text, obstacle);
}

static int summarize_pool(const Pool *pool, const CopyBlocker *blockers, SummaryVisitor *visitor,
                          void *context) {
  i64 live, free_slots;
  TRY(objects_count(pool, &live, &free_slots));
  char *obstacle = NULL;
  if (blockers[pool->index].next) TRY(describe_blocker(blockers, pool, &obstacle));
  int rc = visitor(context, &(PoolSummary){pool, live, free_slots, obstacle});
  sqlite3_free(obstacle);
  return rc;
}

int summarize_pools(Store *store, SummaryVisitor *visitor, void *context) {
  const Catalog *catalog = store->catalog;
  CopyBlocker *blockers = memory_zeroed(catalog->count, sizeof *blockers);
  const Pool **queue = memory_zeroed(catalog->count, sizeof *queue);
  int rc = blockers && queue ? SQLITE_OK : SQLITE_NOMEM;
  if (rc == SQLITE_OK) trace_blockers(catalog, blockers, queue);
  for (int i = 0; i < catalog->count && rc == SQLITE_OK; i++)
    rc = summarize_pool(catalog->at[i], blockers, visitor, context);
  sqlite3_free(blockers);
  sqlite3_free(queue);
  return rc;
}
