#include "pool/store/lost_tables.h"

#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/finalizers.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/levels.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/internal/slots.h"
#include "pool/store/objects.h"
#include "pool/store/referrers.h"
#include "pool/store/write.h"

typedef struct DamagedPool {
  Store *store;
  const Pool *pool;           /* the one that is being dropped */
  bool (*lost)[SHADOW_COUNT]; /* by Pool.index and Shadow: the table was missing */
  RefMap holders;             /* of RefCount: the strong refs to each object */
} DamagedPool;

static int table_is_lost(const Pool *pool, Shadow shadow, bool *lost) {
  bool exists = true;
  if (pool->shadow[shadow]) TRY(shadow_exists(pool, shadow, &exists));
  *lost = !exists;
  return SQLITE_OK;
}

int pool_has_lost_tables(const Pool *pool, bool *has_lost) {
  *has_lost = false;
  for (; pool; pool = pool->parent) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT && !*has_lost; shadow++)
      TRY(table_is_lost(pool, shadow, has_lost));
  }
  return SQLITE_OK;
}

static int create_lost_tables(DamagedPool *damaged) {
  const Catalog *catalog = damaged->store->catalog;
  for (int i = 0; i < catalog->count; i++) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
      TRY(table_is_lost(catalog->at[i], shadow, &damaged->lost[i][shadow]));
      if (damaged->lost[i][shadow]) TRY(shadow_create_unindexed(catalog->at[i], shadow));
    }
  }
  return SQLITE_OK;
}

/* Drops what create_lost_tables made, which would hide other pools' damage from copyext_check. */
static int drop_lost_tables(const DamagedPool *damaged) {
  const Catalog *catalog = damaged->store->catalog;
  for (int i = 0; i < catalog->count; i++) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
      if (!damaged->lost[i][shadow]) continue;
      TRY(statement_execute(catalog->connection, "DROP TABLE %s", catalog->at[i]->shadow[shadow]));
    }
  }
  return SQLITE_OK;
}

/* Only a live object holds anything, and its root's row is what makes it one. */
static int count_strong_ref(void *context, const Edge *edge) {
  DamagedPool *damaged = context;
  Object holder;
  TRY(object_find(damaged->store, edge->holder->ref, &holder));
  return holder.type ? ref_counts_add(&damaged->holders, edge->target, 1) : SQLITE_OK;
}

/*
** Counts the strong refs in POOL's own fields. Each object marked "$held" gets an entry too, so
** that its count is corrected even if no ref to it is left.
*/
static int count_pool(DamagedPool *damaged, const Pool *pool) {
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (field->kind != FIELD_STRONG) continue;
    TRY(referrers_in_field(damaged->store, field, 0, count_strong_ref, damaged));
  }
  if (pool->parent) return SQLITE_OK;
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(damaged->store->connection, &stmt,
                        "SELECT ref FROM %s AS r WHERE r.\"$held\"", pool->shadow[SHADOW_ROWS]);
  while (statement_next(damaged->store->connection, stmt, &rc))
    rc = ref_counts_add(&damaged->holders, sqlite3_column_int64(stmt, 0), 0);
  sqlite3_finalize(stmt);
  return rc;
}

static int correct_count(const DamagedPool *damaged, const RefCount *counted) {
  Object object;
  Holders recorded;
  TRY(object_find(damaged->store, counted->ref, &object));
  if (!object.type) return SQLITE_OK;
  TRY(counts_read(&object, &recorded));
  i64 change = counted->count + recorded.retains - recorded.count;
  /* Retains are lost with the holders table, and one of them may be all that holds the object. */
  if (change < 0 && damaged->lost[object.type->root->index][SHADOW_HOLDERS]) return SQLITE_OK;
  return change ? counts_change(damaged->store, &object, (Holders){change, 0}) : SQLITE_OK;
}

static bool has_lost_fields(const DamagedPool *damaged) {
  for (const Pool *level = damaged->pool; level; level = level->parent) {
    if (damaged->lost[level->index][SHADOW_ROWS]) return true;
  }
  return false;
}

/* A subtype's own table may be the lost one, so its objects are found in the root's. */
static int remove_remaining_objects(const DamagedPool *damaged) {
  Store *store = damaged->store;
  const Pool *pool = damaged->pool;
  for (Ints row = {{0}};;) {
    TRY(statement_run(pool->statements,
                      SQL("SELECT min(ref) FROM %s AS r WHERE ref > ?1 AND r.\"$type\" = ?2",
                          pool->root->shadow[SHADOW_ROWS]),
                      INTS(row.at[0], pool_type_code(pool)), &row));
    if (row.at[0] == 0) return SQLITE_OK;
    Object object;
    TRY(object_require(store, row.at[0], &object));
    TRY(has_lost_fields(damaged) ? object_discard(store, &object) : object_remove(store, &object));
    TRY(finalizers_run(store));
  }
}

static int recount_and_remove(void *argument) {
  DamagedPool *damaged = argument;
  const Catalog *catalog = damaged->store->catalog;
  for (int i = 0; i < catalog->count; i++)
    TRY(count_pool(damaged, catalog->at[i]));
  for (int i = 0; i < damaged->holders.count; i++)
    TRY(correct_count(damaged, ref_map_at(&damaged->holders, i)));
  return remove_remaining_objects(damaged);
}

static int empty_damaged_pool(DamagedPool *damaged) {
  Store *store = damaged->store;
  const Pool *pool = damaged->pool;
  /* A consumed field is no holder, but count_pool would count it. */
  for (int i = 0; i < store->catalog->count; i++)
    TRY(access_check_none(store, store->catalog->at[i]));
  TRY(create_lost_tables(damaged));
  TRY(store_write_in_place(store, recount_and_remove, damaged));
  if (!pool->parent) {
    const bool *lost = damaged->lost[pool->index];
    bool slots_are_known = !lost[SHADOW_ROWS] && !lost[SHADOW_FREE];
    TRY(slots_are_known ? slots_retire_all(pool) : slots_retire_family(pool));
  }
  return drop_lost_tables(damaged);
}

int lost_tables_empty_pool(Store *store, const Pool *pool) {
  DamagedPool damaged = {store, pool, memory_zeroed(store->catalog->count, sizeof *damaged.lost)};
  int rc = damaged.lost ? empty_damaged_pool(&damaged) : SQLITE_NOMEM;
  ref_map_clear(&damaged.holders);
  sqlite3_free(damaged.lost);
  return rc;
}
