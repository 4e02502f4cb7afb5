/*
** Changes one item of a list, or one element of a dynamic container, without reading or writing the
** rest. As in objects.h, each call checks the accesses and keeps the holder counts.
*/
#ifndef COPYEXT_POOL_STORE_LISTS_H
#define COPYEXT_POOL_STORE_LISTS_H

#include "pool/store/access.h"
#include "pool/store/record.h"

/* Item number INDEX, from the end if negative. Just past the last is not FOUND; further fails. */
int list_find_index(Store *store, const Object *holder, const Field *field, i64 index, Item *item,
                    bool *found);

/* REF becomes number *INDEX, or the last if INDEX is NULL. At -1 it goes before the last item. */
int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, const i64 *index);

/* Takes out the first REF, which is not freed for it. */
int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found);

/* Accesses know a list that is not keyed only as a whole, and one item is not all of that. */
static inline Intent list_item_intent(const Field *field, Intent intent) {
  return intent == INTENT_WRITE && !field->keyed ? INTENT_MODIFY : intent;
}

/* Where an item is, or is to go. */
typedef struct ItemPlace {
  const Object *holder;
  const Field *field;
  const Value *name; /* as accesses know the place */
  Item item;         /* its position, its key and, if it is stored, what it refers to */
  bool stored;
} ItemPlace;

/* Makes the item refer to REF, which may be 0, and ends an access that had consumed it. */
int list_bind(Store *store, const ItemPlace *place, Ref ref);

/* The same, but the item's row goes. No other item moves. */
int list_unbind(Store *store, const ItemPlace *place);

/* Adds DISTANCE to every position from FIRST on. That needs access to the whole of HOLDER. */
int list_shift(Store *store, const Object *holder, const Field *field, i64 first, i64 distance);

#endif
