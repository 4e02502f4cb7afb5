/* Entries of a RefMap by their indexes, which take half the room of refs and need no lookup. */
#ifndef COPYEXT_BASE_LINEUP_H
#define COPYEXT_BASE_LINEUP_H

#include "base/index_list.h"
#include "base/ref_map.h"

typedef IndexList Lineup;

static inline RefEntry *lineup_entry(const Lineup *lineup, const RefMap *map, int place) {
  return &map->at[lineup->at[place]];
}

/* By family and then by slot, in linear time. */
int lineup_sort(Lineup *lineup, const RefMap *map);

/* The end of the run of neighbouring slots that begins at START in a sorted lineup. */
int lineup_run_end(const Lineup *lineup, const RefMap *map, int start);

#endif
