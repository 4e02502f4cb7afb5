/* instance_revert. */
#ifndef COPYEXT_POOL_INSTANCE_REVERT_H
#define COPYEXT_POOL_INSTANCE_REVERT_H

#include "pool/store/store.h"

/*
** Drops the overrides of the member REF that NAME means (see choice.h), and has those fields follow
** again. *CHANGED is how many objects were added, written or removed.
*/
int instance_revert(Store *store, Ref ref, const Value *name, i64 *changed);

#endif
