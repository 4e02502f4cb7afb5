/* Copies of one object, whose ref fields point where the original's do. No hook runs for them. */
#ifndef COPYEXT_POOL_COPY_SHALLOW_H
#define COPYEXT_POOL_COPY_SHALLOW_H

#include "pool/store/store.h"

int shallow_copy(Store *store, const Object *original, Ref *made);

/* Overwrites the fields of TARGET that its copy owner has. */
int shallow_copy_into(Store *store, const Object *target, const Object *source);

/* Whether shallow_copy_into takes objects of these types. */
bool shallow_accepts(const Pool *target, const Pool *source);

#endif
