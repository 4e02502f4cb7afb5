/*
** Some entries of a RefMap, in the order in which their objects lie in the file. They are listed by
** index, which takes half the room of a ref and needs no lookup.
*/
#ifndef COPYEXT_BASE_SLOT_ORDER_H
#define COPYEXT_BASE_SLOT_ORDER_H

#include "base/index_list.h"
#include "base/ref_map.h"

typedef IndexList SlotOrder;

static inline Ref slot_order_ref(const SlotOrder *order, const RefMap *map, int place) {
  return ref_map_ref(map, order->at[place]);
}

/* By family and then by slot, in linear time. */
int slot_order_sort(SlotOrder *order, const RefMap *map);

/* The end of the run of neighbouring slots that begins at START in ORDER, which is sorted. */
int slot_order_run_end(const SlotOrder *order, const RefMap *map, int start);

#endif
