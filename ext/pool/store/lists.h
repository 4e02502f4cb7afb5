/* The door for changing one item of a list field, without reading or writing the rest. */
#ifndef COPYEXT_POOL_STORE_LISTS_H
#define COPYEXT_POOL_STORE_LISTS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Item number INDEX, from the end if negative. Just past the last is not FOUND; further fails. */
int list_find_index(Store *store, const Object *holder, const Field *field, i64 index, Item *item,
                    bool *found);

/* REF becomes number *INDEX, or the last if INDEX is NULL. At -1 it goes before the last item. */
int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, const i64 *index);

/* Takes out the first REF, which is not freed for it. */
int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found);

#endif
