/* The steps of adding and removing an object, for objects.c, morph.c and the bulk writers. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_LEVELS_H
#define COPYEXT_POOL_STORE_INTERNAL_LEVELS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Refuses a new object of TYPE if its pool is being dropped, or an object of its family is lent. */
int object_check_addable(Store *store, const Pool *type);

/* Insert or delete LEVEL's row and items, and update the holder counts of their targets. */
int object_add_level(Store *store, const Pool *level, Ref ref, const Record *record);
int object_remove_level(Store *store, const Pool *level, Ref ref);

/* The ref in VALUE, which is the DEFAULT of FIELD. */
int ref_from_default(Store *store, const Field *field, const Value *value, Ref *ref);

/* Checks and counts the ref that FIELD of a new object got from its DEFAULT. */
int object_link_default(Store *store, Ref ref, const Field *field);

/* Checks the accesses, queues the finalizers, and then does as object_discard. */
int object_delete(Store *store, const Object *object);

/* Removes every level of OBJECT and frees its slot, with no check and no finalizer. */
int object_discard(Store *store, const Object *object);

/* Deletes the object REF, which has a UNIQUE value that OR REPLACE wants. */
int object_delete_duplicate(Store *store, Ref ref);

#endif
