#include "base/ref_map.h"

#include "base/memory.h"

/*
** Graphs tend to sit in neighbouring slots, so each run of sixteen slots hashes to one run of
** sixteen buckets: one cache line. A collision moves on by whole runs, lest two runs merge.
*/
enum { RUN_BITS = 4, RUN = 1 << RUN_BITS };

static uint32_t *ref_map_bucket(const RefMap *map, Ref ref) {
  uint64_t within_run = (uint64_t)(RUN - 1) << REF_SLOT_SHIFT;
  uint64_t hash = ((uint64_t)ref & ~within_run) * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
  uint32_t start = (uint32_t)(hash >> 32);
  uint32_t at = start ^ (uint32_t)(ref_slot(ref) & (RUN - 1));
  for (uint32_t stride = (start >> 20 << RUN_BITS) + RUN + 1;; at += stride) {
    uint32_t *bucket = &map->buckets[at & map->mask];
    if (*bucket == 0 || map->at[*bucket - 1].ref == ref) return bucket;
  }
}

RefEntry *ref_map_find(const RefMap *map, Ref ref) {
  if (map->count == 0) return NULL;
  uint32_t index = *ref_map_bucket(map, ref);
  return index ? &map->at[index - 1] : NULL;
}

static int ref_map_rehash(RefMap *map) {
  sqlite3_uint64 size = map->buckets ? 2 * ((sqlite3_uint64)map->mask + 1) : 64;
  uint32_t *buckets = sqlite3_realloc64(map->buckets, size * sizeof *buckets);
  if (!buckets) return SQLITE_NOMEM;
  memset(buckets, 0, size * sizeof *buckets);
  map->buckets = buckets;
  map->mask = (uint32_t)(size - 1);
  for (int i = 0; i < map->count; i++)
    *ref_map_bucket(map, map->at[i].ref) = (uint32_t)i + 1;
  return SQLITE_OK;
}

int ref_map_add(RefMap *map, Ref ref, RefEntry **entry, bool *added) {
  if ((uint32_t)map->count >= map->mask / 2) TRY(ref_map_rehash(map));
  TRY(ARRAY_RESERVE(map));
  uint32_t *bucket = ref_map_bucket(map, ref);
  if (added) *added = *bucket == 0;
  if (*bucket == 0) {
    map->at[map->count++] = (RefEntry){.ref = ref};
    *bucket = (uint32_t)map->count;
  }
  *entry = &map->at[*bucket - 1];
  return SQLITE_OK;
}

void ref_map_clear(RefMap *map) {
  sqlite3_free(map->at);
  sqlite3_free(map->buckets);
  *map = (RefMap){0};
}
