/*
** Removes garbage that has finalizers, as if each object had lost its last holder: a finalizer
** finds what its object held, unless a cycle leads back from there, and may give it a new holder.
*/
#ifndef COPYEXT_POOL_OWN_REMOVAL_ORDER_H
#define COPYEXT_POOL_OWN_REMOVAL_ORDER_H

#include "pool/store/store.h"

/*
** Nothing holds the objects of GARBAGE but they themselves. FORCED, which may be 0, is the one
** exception: it goes first, whoever holds it. Adds those that it removes to *COUNT.
*/
int remove_in_holder_order(Store *store, const RefMap *garbage, Ref forced, i64 *count);

#endif
