/*
** Holder counts, and the frees and refusals that follow from them.
**
** A live object's count is its retains plus the strong refs to it in live objects, those in
** consumed fields aside. Every pool is counted, whatever its lifetime, so that deep_remove and
** pool_move can tell from a graph alone whether anything outside holds a part of it.
**
** Nothing is freed or refused until the outermost write ends, and then from a queue: a swap frees
** nothing, and a long chain needs no recursion.
*/
#ifndef COPYEXT_POOL_STORE_HOLDERS_H
#define COPYEXT_POOL_STORE_HOLDERS_H

#include "base/slot_order.h"
#include "pool/store/store.h"

typedef struct Holders {
  i64 count; /* retains included */
  i64 retains;
} Holders;

/* OBJECT was found since its count last changed. */
int holders_read(const Object *object, Holders *holders);

/* Adds CHANGE, which may be negative, to the count of OBJECT and keeps `held` true. */
int holders_change(Store *store, Object *object, Holders change);

/* The same by ref, for strong refs that come or go. A ref that finds nothing is passed over. */
int holders_add(Store *store, Ref ref, i64 change);

/*
** Records the counts of objects that were just inserted, with "$held" set to match. The entries of
** MAP that are in ORDER have the ref of each as their `value`, and its holders as their `count`.
*/
int holders_init(Store *store, const Pool *root, const RefMap *map, const SlotOrder *order);

/* Lets REF outlive the holder it has just lost, since the caller is being handed it. */
int holders_spare(Store *store, Ref ref);

/* Drops what is recorded for an object that is being removed. */
int holders_delete(Store *store, const Object *object);

/* Frees what has lost its last holder, then refuses a second holder of a unique object. */
int holders_settle(Store *store);

void holders_forget_pending(Store *store);

#endif
