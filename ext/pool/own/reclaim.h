/* Removing whole graphs: one that the caller names, or all that nothing keeps. */
#ifndef COPYEXT_POOL_OWN_RECLAIM_H
#define COPYEXT_POOL_OWN_RECLAIM_H

#include "pool/store/store.h"

/* Removes ROOT and all that only it keeps. */
int reclaim_graph(Store *store, Ref root, i64 *count);

/* Removes each object that is not manual and that nothing in use reaches. */
int reclaim_garbage(Store *store, i64 *count);

#endif
