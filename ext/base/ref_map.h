/*
** A hash table keyed by ref whose entries stay in the order of their arrival, so that it is also
** the queue of a breadth-first walk. Entries are never removed, and move when the table grows:
** keep an index, not a pointer, across an add. A zeroed RefMap is empty.
*/
#ifndef COPYEXT_BASE_REF_MAP_H
#define COPYEXT_BASE_REF_MAP_H

#include "base/ref.h"

/* All but `ref` start at zero and mean what the table's owner says. */
typedef struct RefEntry {
  Ref ref;
  i64 value;
  int count;
  uint16_t type;
  uint8_t state;
} RefEntry;

typedef struct RefMap {
  RefEntry *at;
  int count, capacity;
  uint32_t *buckets; /* under `mask`, an index into `at` plus one; above it, part of a hash */
  uint32_t mask;
} RefMap;

RefEntry *ref_map_find(const RefMap *map, Ref ref);

/* Finds or adds REF. *ADDED, unless ADDED is NULL, says which. */
int ref_map_add(RefMap *map, Ref ref, RefEntry **entry, bool *added);

void ref_map_clear(RefMap *map);

#endif
