#include "base/ref_map.h"

#include "base/memory.h"

/*
** The objects of a graph tend to have neighbouring slots, so each run of sixteen slots hashes to
** one run of sixteen buckets, which is one cache line. After a collision, all refs of a run move
** on by the same stride, so they stay together.
*/
enum { RUN_BITS = 4, RUN = 1 << RUN_BITS };

static uint32_t ref_hash(Ref ref) {
  uint64_t within_run = (uint64_t)(RUN - 1) << REF_SLOT_SHIFT;
  uint64_t hash = ((uint64_t)ref & ~within_run) * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
  return (uint32_t)(hash >> 32) ^ (uint32_t)(ref_slot(ref) & (RUN - 1));
}

/* A bucket keeps the high bits of HASH, so a search seldom has to read another ref's entry. */
static uint32_t bucket_for(const RefMap *map, uint32_t hash, int index) {
  return (hash & ~map->mask) | ((uint32_t)index + 1);
}

static int bucket_index(const RefMap *map, uint32_t bucket) {
  return (int)(bucket & map->mask) - 1;
}

/* The bucket that holds REF, or else the empty one where it belongs. */
static inline uint32_t *ref_map_bucket(const RefMap *map, Ref ref, uint32_t hash) {
  for (uint32_t at = hash, stride = (hash >> 20 << RUN_BITS) + RUN + 1;; at += stride) {
    uint32_t *bucket = &map->buckets[at & map->mask];
    if (*bucket == 0) return bucket;
    if ((*bucket ^ hash) <= map->mask && ref_map_ref(map, bucket_index(map, *bucket)) == ref)
      return bucket;
  }
}

int ref_map_index(const RefMap *map, Ref ref) {
  return map->count ? bucket_index(map, *ref_map_bucket(map, ref, ref_hash(ref))) : -1;
}

void *ref_map_find(const RefMap *map, Ref ref) {
  int index = ref_map_index(map, ref);
  return index < 0 ? NULL : ref_map_at(map, index);
}

static int ref_map_rehash(RefMap *map) {
  sqlite3_uint64 size = map->buckets ? 2 * ((sqlite3_uint64)map->mask + 1) : 64;
  uint32_t *buckets = sqlite3_realloc64(map->buckets, size * sizeof *buckets);
  if (!buckets) return SQLITE_NOMEM;
  memset(buckets, 0, size * sizeof *buckets);
  map->buckets = buckets;
  map->mask = (uint32_t)(size - 1);
  for (int i = 0; i < map->count; i++) {
    uint32_t hash = ref_hash(ref_map_ref(map, i));
    *ref_map_bucket(map, ref_map_ref(map, i), hash) = bucket_for(map, hash, i);
  }
  return SQLITE_OK;
}

int ref_map_add(RefMap *map, Ref ref, int entry_size, void *entry, bool *added) {
  assert(map->entry_size == 0 || map->entry_size == entry_size);
  if ((uint32_t)map->count >= map->mask / 2) TRY(ref_map_rehash(map));
  if (map->count == map->capacity) {
    map->entry_size = entry_size;
    TRY(memory_grow(&map->at, &map->capacity, (size_t)entry_size));
  }
  uint32_t hash = ref_hash(ref), *bucket = ref_map_bucket(map, ref, hash);
  bool is_new = *bucket == 0;
  if (is_new) *bucket = bucket_for(map, hash, map->count++);
  Ref *found = ref_map_at(map, bucket_index(map, *bucket));
  if (is_new) *(Ref *)memset(found, 0, (size_t)entry_size) = ref;
  if (added) *added = is_new;
  memcpy(entry, &found, sizeof found);
  return SQLITE_OK;
}

int ref_set_add(RefMap *set, Ref ref) {
  Ref *entry;
  return REF_MAP_ADD(set, ref, &entry, NULL);
}

int ref_counts_add(RefMap *counts, Ref ref, i64 change) {
  RefCount *entry;
  TRY(REF_MAP_ADD(counts, ref, &entry, NULL));
  entry->count += change;
  return SQLITE_OK;
}

void ref_map_clear(RefMap *map) {
  sqlite3_free(map->at);
  sqlite3_free(map->buckets);
  *map = (RefMap){0};
}
