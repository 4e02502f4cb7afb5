/* The door for changing one item of a list field, without reading or writing the rest. */
#ifndef COPYEXT_STORE_LISTS_H
#define COPYEXT_STORE_LISTS_H

#include "store/store.h"

int list_append(Store *store, const Object *holder, const Field *field, Ref ref);

/* REF becomes number INDEX. A negative INDEX counts from the end: -1 is before the last item. */
int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, i64 index);

/* Takes out the first REF, which is not freed for it. */
int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found);

#endif
