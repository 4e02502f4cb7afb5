/* Adds, writes and reads objects of either kind: in a dynamic value, a key stands for a field. */
#ifndef COPYEXT_POOL_DYNAMIC_ANY_OBJECT_H
#define COPYEXT_POOL_DYNAMIC_ANY_OBJECT_H

#include "pool/store/store.h"

/* GIVEN is nothing, pairs of field and value, or one value: for a typed pool, a JSON object. */
int any_add(Store *store, const Pool *pool, const Value *given, int count, Ref *ref);

/* PAIRS has COUNT values: a field, its value, the next field... */
int any_set(Store *store, const Object *object, const Value *pairs, int count);

/* Reads the field NAME or, if that is NULL, all of them. VALUE is absent if REF finds nothing. */
int any_get(Store *store, Ref ref, const Value *name, Value *value);

#endif
