/*
** A hash table keyed by ref. Its entries stay in the order of their arrival, so it is also the
** queue of a breadth-first walk. A zeroed RefMap is empty.
**
** Each map's owner defines a struct for its entries, whose first member is `Ref ref`. Entries are
** never removed, and move when the table grows: keep an index, not a pointer, across an add.
*/
#ifndef COPYEXT_BASE_REF_MAP_H
#define COPYEXT_BASE_REF_MAP_H

#include "base/ref.h"

typedef struct RefMap {
  void *at; /* the entries */
  int count, capacity;
  int entry_size;
  uint32_t mask;     /* the number of buckets, less one */
  uint32_t *buckets; /* 0 if empty; else an entry's index + 1 in `mask`, and hash bits above */
} RefMap;

static inline void *ref_map_at(const RefMap *map, int index) {
  assert(index >= 0 && index < map->count);
  return (char *)map->at + (ptrdiff_t)index * map->entry_size;
}

static inline Ref ref_map_ref(const RefMap *map, int index) {
  return *(const Ref *)ref_map_at(map, index);
}

/* The entry of REF, or NULL; and its index, or -1. */
void *ref_map_find(const RefMap *map, Ref ref);
int ref_map_index(const RefMap *map, Ref ref);

/* Finds or adds REF, and points *ENTRY at it. A new entry is zeroed. ADDED may be NULL. */
#define REF_MAP_ADD(map, ref, entry, added) ref_map_add(map, ref, sizeof **(entry), entry, added)
int ref_map_add(RefMap *map, Ref ref, int entry_size, void *entry, bool *added);

void ref_map_clear(RefMap *map);

/* For a map whose entries are bare refs. */
int ref_set_add(RefMap *set, Ref ref);

/* For a map that counts refs. */
typedef struct RefCount {
  Ref ref;
  i64 count;
} RefCount;

int ref_counts_add(RefMap *counts, Ref ref, i64 change);

#endif
