/* Whether two graphs have the same values and the same shape of sharing. */
#ifndef COPYEXT_POOL_GRAPH_EQUAL_H
#define COPYEXT_POOL_GRAPH_EQUAL_H

#include "pool/store/store.h"

/*
** The graphs are what A and B reach through strong refs. A ref that finds nothing counts as NULL,
** and so does a weak ref that leads out of its graph, as in a copy. A root that finds nothing
** equals nothing. Hashes may differ in the order of their keys, and a hole counts as undef.
*/
int graph_equal(Store *store, Ref a, Ref b, bool *equal);

#endif
