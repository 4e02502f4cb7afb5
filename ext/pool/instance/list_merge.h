/* Lays the items that a member added to a list over the items that follow its origin. */
#ifndef COPYEXT_POOL_INSTANCE_LIST_MERGE_H
#define COPYEXT_POOL_INSTANCE_LIST_MERGE_H

#include "base/ref_map.h"
#include "pool/store/record.h"

/* Pairs items with those of another list: the first of each ref with the first, and so on. */
typedef struct ItemPairing {
  RefMap unpaired; /* of RefCount: one more than the index of the ref's first unpaired item */
  int *next;       /* by index: the same for the ref's item after that one */
} ItemPairing;

/* Offers ITEMS from index FIRST to before END. The caller clears PAIRING in any case. */
int item_pairing_init(ItemPairing *pairing, const ItemList *items, int first, int end);

/* The index of the first unpaired item that refers to REF, which is then paired; or -1. */
int item_pairing_take(ItemPairing *pairing, Ref ref);
void item_pairing_clear(ItemPairing *pairing);

typedef struct ListMerge {
  ItemList *items;         /* those that follow the origin, which become the result */
  const ItemList *current; /* the list as it is now */
  const bool *is_own;      /* for each of `current`: the member added it */
  bool *was_own;           /* set for each item of the result, unless it is NULL */
} ListMerge;

/*
** Inserts each own item behind its predecessor in `current` or, if the result lacks that, behind
** the nearest earlier one that it has. Their keys are views. Positions are left to the caller.
*/
int list_merge(const ListMerge *merge);

#endif
