/* Entries of a RefMap by their indexes, which take half the room of refs and need no lookup. */
#ifndef COPYEXT_COPY_LINEUP_H
#define COPYEXT_COPY_LINEUP_H

#include "base/ref_map.h"

typedef struct Lineup {
  int *at;
  int count, capacity;
} Lineup;

int lineup_add(Lineup *lineup, int index);

/* Into the order of the entries' slots, in linear time. */
int lineup_sort(Lineup *lineup, const RefMap *map);

void lineup_clear(Lineup *lineup);

#endif
