/*
** Removes garbage that has finalizers, each holder before the objects that it holds, as if each had
** lost its last holder in turn. So a finalizer can still read what its object held, unless both are
** in a cycle, and can save such an object by giving it a new holder.
*/
#ifndef COPYEXT_POOL_OWN_REMOVAL_ORDER_H
#define COPYEXT_POOL_OWN_REMOVAL_ORDER_H

#include "pool/store/store.h"

/*
** Removes the objects of GARBAGE, which only hold one another, and adds their number to *COUNT.
** FORCED, unless it is 0, is one of them that is removed whoever holds it, before all that it
** reaches.
*/
int remove_in_holder_order(Store *store, const RefMap *garbage, Ref forced, i64 *count);

#endif
