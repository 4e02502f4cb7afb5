/* Entries of a RefMap by their indexes, which take half the room of refs and need no lookup. */
#ifndef COPYEXT_BASE_SLOT_ORDER_H
#define COPYEXT_BASE_SLOT_ORDER_H

#include "base/index_list.h"
#include "base/ref_map.h"

typedef IndexList SlotOrder;

static inline RefEntry *slot_order_entry(const SlotOrder *order, const RefMap *map, int place) {
  return &map->at[order->at[place]];
}

/* By family and then by slot, in linear time. */
int slot_order_sort(SlotOrder *order, const RefMap *map);

/* The end of the run of neighbouring slots that begins at START in a sorted order. */
int slot_order_run_end(const SlotOrder *order, const RefMap *map, int start);

#endif
