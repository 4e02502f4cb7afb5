/* instance_apply. */
#ifndef COPYEXT_POOL_INSTANCE_APPLY_H
#define COPYEXT_POOL_INSTANCE_APPLY_H

#include "pool/store/store.h"

/*
** Writes the overrides of the member REF that NAME means (see choice.h) to the template, and drops
** them. *CHANGED is how many objects of the template were added, written or removed.
*/
int instance_apply(Store *store, Ref ref, const Value *name, i64 *changed);

#endif
