/* Copies of one object, whose ref fields point where the original's do. No hook runs for them. */
#ifndef COPYEXT_POOL_COPY_SHALLOW_H
#define COPYEXT_POOL_COPY_SHALLOW_H

#include "pool/store/store.h"

/* Adds a copy of ORIGINAL. ON COPY NULL, DEFAULT and SUFFIX apply, and so does the option "set". */
int shallow_copy(Store *store, const Object *original, const Value *options, Ref *made);

/*
** Assigns SOURCE to TARGET. Only the fields of their `copy_owner` pool are written, and of those,
** TARGET keeps the ones marked ON COPY DEFAULT or SUFFIX.
*/
int shallow_copy_into(Store *store, const Object *target, const Object *source);

/* Whether shallow_copy_into takes objects of these types. */
bool shallow_accepts(const Pool *target, const Pool *source);

#endif
