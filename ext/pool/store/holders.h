/*
** Holder counts, and retains. A "retain" is a hold that the application takes with pool_retain.
**
** A live object's count is its retains plus the strong refs to it in live objects, except those in
** consumed fields. Every pool keeps counts, whatever its lifetime, so that deep_remove and
** pool_move can tell from a graph alone whether anything outside holds a part of it.
*/
#ifndef COPYEXT_POOL_STORE_HOLDERS_H
#define COPYEXT_POOL_STORE_HOLDERS_H

#include "pool/store/store.h"

/* This trusts OBJECT's `held`, so find the object again after its count may have changed. */
int holders_read(const Object *object, Holders *holders);

/* These run inside store_write. Releasing an object that is not retained is an error. */
int holders_retain(Store *store, Object *object);
int holders_release(Store *store, Object *object);

/* Keeps REF from being freed for the holder that it has just lost: the call is returning it. */
int holders_hand_over(Store *store, Ref ref);

#endif
