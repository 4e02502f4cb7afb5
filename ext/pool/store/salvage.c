#include "pool/store/salvage.h"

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

typedef struct Salvage {
  Store *store;
  const Pool *pool;
  bool (*lost)[SHADOW_COUNT]; /* by Pool.index */
  RefMap holders;             /* of RefCount: the strong refs to each object */
} Salvage;

static int table_is_lost(const Pool *pool, Shadow shadow, bool *lost) {
  bool exists = true;
  if (pool->shadow[shadow]) TRY(shadow_exists(pool, shadow, &exists));
  *lost = !exists;
  return SQLITE_OK;
}

int salvage_is_needed(const Pool *pool, bool *needed) {
  *needed = false;
  for (; pool; pool = pool->parent) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT && !*needed; shadow++)
      TRY(table_is_lost(pool, shadow, needed));
  }
  return SQLITE_OK;
}

static int create_stand_ins(Salvage *salvage) {
  const Catalog *catalog = salvage->store->catalog;
  for (int i = 0; i < catalog->count; i++) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
      TRY(table_is_lost(catalog->at[i], shadow, &salvage->lost[i][shadow]));
      if (salvage->lost[i][shadow]) TRY(shadow_create_unindexed(catalog->at[i], shadow));
    }
  }
  return SQLITE_OK;
}

/* Left in place, they would hide the damage of other pools from copyext_check. */
static int drop_stand_ins(const Salvage *salvage) {
  const Catalog *catalog = salvage->store->catalog;
  for (int i = 0; i < catalog->count; i++) {
    for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
      if (!salvage->lost[i][shadow]) continue;
      TRY(statement_execute(catalog->connection, "DROP TABLE %s", catalog->at[i]->shadow[shadow]));
    }
  }
  return SQLITE_OK;
}

/* Only a live object holds anything, and its root's row is what makes it one. */
static int count_strong_ref(void *context, const Edge *edge) {
  Salvage *salvage = context;
  Object holder;
  TRY(object_find(salvage->store, edge->holder->ref, &holder));
  return holder.type ? ref_counts_add(&salvage->holders, edge->target, 1) : SQLITE_OK;
}

/* An object that is recorded as held gets an entry too, though no ref to it may be left. */
static int count_pool(Salvage *salvage, const Pool *pool) {
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (field->kind != FIELD_STRONG) continue;
    TRY(referrers_in_field(salvage->store, field, 0, count_strong_ref, salvage));
  }
  if (pool->parent) return SQLITE_OK;
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(salvage->store->connection, &stmt,
                        "SELECT ref FROM %s AS r WHERE r.\"$held\"", pool->shadow[SHADOW_ROWS]);
  while (statement_next(salvage->store->connection, stmt, &rc))
    rc = ref_counts_add(&salvage->holders, sqlite3_column_int64(stmt, 0), 0);
  sqlite3_finalize(stmt);
  return rc;
}

static int correct_count(const Salvage *salvage, const RefCount *counted) {
  Object object;
  Holders recorded;
  TRY(object_find(salvage->store, counted->ref, &object));
  if (!object.type) return SQLITE_OK;
  TRY(counts_read(&object, &recorded));
  i64 change = counted->count + recorded.retains - recorded.count;
  /* Retains are lost with the holders table, and one of them may be all that holds the object. */
  if (change < 0 && salvage->lost[object.type->root->index][SHADOW_HOLDERS]) return SQLITE_OK;
  return change ? counts_change(salvage->store, &object, (Holders){change, 0}) : SQLITE_OK;
}

static bool has_lost_fields(const Salvage *salvage) {
  for (const Pool *level = salvage->pool; level; level = level->parent) {
    if (salvage->lost[level->index][SHADOW_ROWS]) return true;
  }
  return false;
}

/* A subtype's own table may be the lost one, so its objects are found in the root's. */
static int remove_survivors(const Salvage *salvage) {
  Store *store = salvage->store;
  const Pool *pool = salvage->pool;
  for (Ints row = {{0}};;) {
    TRY(statement_run(pool->statements,
                      SQL("SELECT min(ref) FROM %s AS r WHERE ref > ?1 AND r.\"$type\" = ?2",
                          pool->root->shadow[SHADOW_ROWS]),
                      INTS(row.at[0], pool_type_code(pool)), &row));
    if (row.at[0] == 0) return SQLITE_OK;
    Object object;
    TRY(object_require(store, row.at[0], &object));
    TRY(has_lost_fields(salvage) ? object_discard(store, &object) : object_remove(store, &object));
    TRY(finalizers_run(store));
  }
}

static int recount_and_remove(void *argument) {
  Salvage *salvage = argument;
  const Catalog *catalog = salvage->store->catalog;
  for (int i = 0; i < catalog->count; i++)
    TRY(count_pool(salvage, catalog->at[i]));
  for (int i = 0; i < salvage->holders.count; i++)
    TRY(correct_count(salvage, ref_map_at(&salvage->holders, i)));
  return remove_survivors(salvage);
}

static int salvage_run(Salvage *salvage) {
  Store *store = salvage->store;
  const Pool *pool = salvage->pool;
  /* A consumed field of any pool would upset the count. */
  for (int i = 0; i < store->catalog->count; i++)
    TRY(access_check_none(store, store->catalog->at[i]));
  TRY(create_stand_ins(salvage));
  TRY(store_write_in_place(store, recount_and_remove, salvage));
  if (!pool->parent) {
    const bool *lost = salvage->lost[pool->index];
    bool slots_are_known = !lost[SHADOW_ROWS] && !lost[SHADOW_FREE];
    TRY(slots_are_known ? slots_retire_all(store, pool) : slots_retire_family(pool));
  }
  return drop_stand_ins(salvage);
}

int salvage_empty_pool(Store *store, const Pool *pool) {
  Salvage salvage = {store, pool, memory_zeroed(store->catalog->count, sizeof *salvage.lost)};
  int rc = salvage.lost ? salvage_run(&salvage) : SQLITE_NOMEM;
  ref_map_clear(&salvage.holders);
  sqlite3_free(salvage.lost);
  return rc;
}
