/* Removes whole graphs of objects, for deep_remove and pool_collect. */
#ifndef COPYEXT_POOL_OWN_RECLAIM_H
#define COPYEXT_POOL_OWN_RECLAIM_H

#include "pool/store/store.h"

/* Removes ROOT, and what it reaches that nothing else holds. *COUNT is how many went. */
int reclaim_graph(Store *store, Ref root, i64 *count);

/*
** Removes each object that is not `lifetime = manual`, unless it is reached from a manual object, a
** retain, an open access or loan, or the running copy.
*/
int reclaim_garbage(Store *store, i64 *count);

#endif
