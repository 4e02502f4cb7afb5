/*
** Writes the items of lists. Taking an item out leaves a gap in the positions, so it moves no
** other. As in rows.h, nothing here checks a ref or counts a holder.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_ITEM_ROWS_H
#define COPYEXT_POOL_STORE_INTERNAL_ITEM_ROWS_H

#include "pool/store/record.h"

int items_put(const Field *field, Ref holder, const Item *item);
int items_put_all(const Field *field, Ref holder, const ItemList *items);

/* Changes what the item at ITEM's position refers to, and nothing else. */
int items_replace(const Field *field, Ref holder, const Item *item);

int items_delete(const Field *field, Ref holder, i64 position);
int items_delete_between(const Field *field, Ref holder, i64 first, i64 last);
int items_delete_all(const Field *field, Ref holder);

/* Whether a list whose ITEMS were just read needs items_delete_all to leave no row behind. */
static inline bool items_have_rows(const Field *field, const ItemList *items) {
  return items->count > 0 || (field->list && field->owner->has_deques);
}

/* Adds DISTANCE to every position from FIRST on. */
int items_shift(const Field *field, Ref holder, i64 first, i64 distance);

/* For a dynamic POOL that stops having deques: stores each index as the position. */
int items_drop_offsets(const Pool *pool);

#endif
