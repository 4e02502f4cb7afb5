/*
** Holder counts, and retains.
**
** A live object's count is its retains plus the strong refs to it in live objects, those in
** consumed fields aside. Every pool is counted, whatever its lifetime, so that deep_remove and
** pool_move can tell from a graph alone whether anything outside holds a part of it.
*/
#ifndef COPYEXT_POOL_STORE_HOLDERS_H
#define COPYEXT_POOL_STORE_HOLDERS_H

#include "pool/store/store.h"

/* OBJECT was found since its count last changed. */
int holders_read(const Object *object, Holders *holders);

/* These run inside store_write. Releasing an object that is not retained is an error. */
int holders_retain(Store *store, Object *object);
int holders_release(Store *store, Object *object);

/* Lets REF outlive the holder that it has just lost, since the caller is being handed it. */
int holders_hand_over(Store *store, Ref ref);

#endif
