/* Adds, writes and reads an object, be it typed or dynamic. A dynamic one has keys for fields. */
#ifndef COPYEXT_POOL_DYNAMIC_ANY_OBJECT_H
#define COPYEXT_POOL_DYNAMIC_ANY_OBJECT_H

#include "pool/store/store.h"

/*
** The COUNT values of GIVEN are pairs of field and value, or else just one value: the content of a
** dynamic value, or a JSON object of a typed one's fields.
*/
int any_add(Store *store, const Pool *pool, const Value *given, int count, Ref *ref);

/* The COUNT values of GIVEN are pairs of field and value, or else one JSON object of them. */
int any_set(Store *store, const Object *object, const Value *given, int count);

/* Reads the field NAME or, if that is NULL, all of them. VALUE is absent if REF finds nothing. */
int any_get(Store *store, Ref ref, const Value *name, Value *value);

#endif
