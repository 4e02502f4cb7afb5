/*
** A list of entries of a RefMap, to be sorted into the order in which their objects lie in the
** file. It holds indexes into the map, which take half the room of refs and need no lookup.
*/
#ifndef COPYEXT_BASE_SLOT_ORDER_H
#define COPYEXT_BASE_SLOT_ORDER_H

#include "base/index_list.h"
#include "base/ref_map.h"

typedef IndexList SlotOrder;

static inline Ref slot_order_ref(const SlotOrder *order, const RefMap *map, int position) {
  return ref_map_ref(map, order->at[position]);
}

/* Sorts ORDER by family and then by slot, in linear time. */
int slot_order_sort(SlotOrder *order, const RefMap *map);

/* One past the end of the run of neighbouring slots that begins at START in the sorted ORDER. */
int slot_order_run_end(const SlotOrder *order, const RefMap *map, int start);

#endif
