/* instance_refresh and instance_unlink. */
#ifndef COPYEXT_POOL_INSTANCE_REFRESH_H
#define COPYEXT_POOL_INSTANCE_REFRESH_H

#include "pool/store/store.h"

/*
** Refreshes the instance that REF is a member of, if any, the instances of REF, and all that follow
** those. *CHANGED is how many objects were added, written or removed.
*/
int instance_refresh(Store *store, Ref ref, i64 *changed);

/* Makes the instance ROOT an ordinary graph, of *COUNT objects. Any other root gives 0. */
int instance_unlink(Store *store, Ref root, i64 *count);

/* A refresh, a revert or an apply makes copies of its own, which a running copy must not see. */
int instance_check_no_copy(Store *store);

#endif
