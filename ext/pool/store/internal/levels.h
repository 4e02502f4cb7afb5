/* The steps of adding and removing an object, which changing its type and dropping its pool share.
 */
#ifndef COPYEXT_POOL_STORE_INTERNAL_LEVELS_H
#define COPYEXT_POOL_STORE_INTERNAL_LEVELS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Refuses new objects of TYPE while its pool is borrowed or being dropped. */
int object_check_addable(Store *store, const Pool *type);

/* Both write LEVEL's row and items, and count the refs in them. */
int object_add_level(Store *store, const Pool *level, Ref ref, const Record *record);
int object_remove_level(Store *store, const Pool *level, Ref ref);

/* The ref in VALUE, which is the DEFAULT of FIELD. */
int ref_from_default(Store *store, const Field *field, const Value *value, Ref *ref);

/* Checks and counts the ref that FIELD of a new object got from its DEFAULT. */
int object_adopt_default(Store *store, Ref ref, const Field *field);

/* Removes every level and frees the slot. Only the first checks accesses and queues finalizers. */
int object_delete(Store *store, const Object *object);
int object_discard(Store *store, const Object *object);

/* Deletes the object REF, which has a UNIQUE value that OR REPLACE wants. */
int object_delete_duplicate(Store *store, Ref ref);

#endif
