#include "base/ref_map.h"

#include "base/memory.h"

/*
** Graphs tend to sit in neighbouring slots, so each run of sixteen slots hashes to one run of
** sixteen buckets: one cache line. A collision moves on by whole runs, lest two runs merge.
*/
enum { RUN_BITS = 4, RUN = 1 << RUN_BITS };

static uint32_t ref_hash(Ref ref) {
  uint64_t within_run = (uint64_t)(RUN - 1) << REF_SLOT_SHIFT;
  uint64_t hash = ((uint64_t)ref & ~within_run) * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
  return (uint32_t)(hash >> 32) ^ (uint32_t)(ref_slot(ref) & (RUN - 1));
}

/* The bits of HASH that the mask leaves over mostly spare a look at another ref's entry. */
static uint32_t bucket_for(const RefMap *map, uint32_t hash, int index) {
  return (hash & ~map->mask) | ((uint32_t)index + 1);
}

static RefEntry *bucket_entry(const RefMap *map, uint32_t bucket) {
  return &map->at[(bucket & map->mask) - 1];
}

static inline uint32_t *ref_map_bucket(const RefMap *map, Ref ref, uint32_t hash) {
  for (uint32_t at = hash, stride = (hash >> 20 << RUN_BITS) + RUN + 1;; at += stride) {
    uint32_t *bucket = &map->buckets[at & map->mask];
    if (*bucket == 0) return bucket;
    if ((*bucket ^ hash) <= map->mask && bucket_entry(map, *bucket)->ref == ref) return bucket;
  }
}

RefEntry *ref_map_find(const RefMap *map, Ref ref) {
  if (map->count == 0) return NULL;
  uint32_t bucket = *ref_map_bucket(map, ref, ref_hash(ref));
  return bucket ? bucket_entry(map, bucket) : NULL;
}

static int ref_map_rehash(RefMap *map) {
  sqlite3_uint64 size = map->buckets ? 2 * ((sqlite3_uint64)map->mask + 1) : 64;
  uint32_t *buckets = sqlite3_realloc64(map->buckets, size * sizeof *buckets);
  if (!buckets) return SQLITE_NOMEM;
  memset(buckets, 0, size * sizeof *buckets);
  map->buckets = buckets;
  map->mask = (uint32_t)(size - 1);
  for (int i = 0; i < map->count; i++) {
    uint32_t hash = ref_hash(map->at[i].ref);
    *ref_map_bucket(map, map->at[i].ref, hash) = bucket_for(map, hash, i);
  }
  return SQLITE_OK;
}

int ref_map_add(RefMap *map, Ref ref, RefEntry **entry, bool *added) {
  if ((uint32_t)map->count >= map->mask / 2) TRY(ref_map_rehash(map));
  TRY(ARRAY_RESERVE(map));
  uint32_t hash = ref_hash(ref), *bucket = ref_map_bucket(map, ref, hash);
  if (added) *added = *bucket == 0;
  if (*bucket == 0) {
    *bucket = bucket_for(map, hash, map->count);
    map->at[map->count++] = (RefEntry){.ref = ref};
  }
  *entry = bucket_entry(map, *bucket);
  return SQLITE_OK;
}

void ref_map_clear(RefMap *map) {
  sqlite3_free(map->at);
  sqlite3_free(map->buckets);
  *map = (RefMap){0};
}
