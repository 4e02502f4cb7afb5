/*
** Changes one item of a list, or one element of a dynamic container, without reading or writing the
** rest. As in objects.h, each call checks the accesses and keeps the holder counts.
*/
#ifndef COPYEXT_POOL_STORE_LISTS_H
#define COPYEXT_POOL_STORE_LISTS_H

#include "pool/store/access.h"
#include "pool/store/record.h"

/*
** Item number INDEX, counted from the end if negative. An INDEX equal to the list's length is not
** *FOUND, and any other outside the list is an error.
*/
int list_find_index(Store *store, const Object *holder, const Field *field, i64 index, Item *item,
                    bool *found);

/* As items_find, and as quick at the end of a strong list as at its start. Check accesses first. */
int list_find_item(Store *store, const Object *holder, const Field *field, Ref ref, Item *item,
                   bool *found);

/* REF becomes number *INDEX, or the last if INDEX is NULL. At -1 it goes before the last item. */
int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, const i64 *index);

/* The same at the end, for a caller that keeps the list's items_end in *END from call to call. */
int list_append(Store *store, const Object *holder, const Field *field, Ref ref, i64 *end);

/* Removes the first item that refers to REF. REF is not freed for losing this holder. */
int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found);

/*
** The Intent to check for one item of FIELD. Unless FIELD is keyed, an access covers the whole
** list. Writing one item does not overwrite all of that, so it cannot end a consumption.
*/
static inline Intent list_item_intent(const Field *field, Intent intent) {
  return intent == INTENT_WRITE && !field->keyed ? INTENT_MODIFY : intent;
}

/* Where an item is, or is to go. */
typedef struct ItemPlace {
  const Object *holder;
  const Field *field;
  const Value *name; /* the place, as access.h takes it */
  Item item;         /* its position, its key and, if it is stored, what it refers to */
  bool stored;       /* the item has a row */
} ItemPlace;

/* Makes the item refer to REF, which may be 0, and ends an access that had consumed it. */
int list_bind(Store *store, const ItemPlace *place, Ref ref);

/* As list_bind to 0, but deletes the item's row. No other item moves. */
int list_unbind(Store *store, const ItemPlace *place);

/* Adds DISTANCE to every position from FIRST on. That needs access to the whole of HOLDER. */
int list_shift(Store *store, const Object *holder, const Field *field, i64 first, i64 distance);

#endif
