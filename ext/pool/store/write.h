/*
** Runs a piece of work that writes, in a store that has been entered.
**
** No object is freed, and no second holder of a unique object is refused, until the outermost write
** ends. So a swap frees nothing, and a long chain is freed from a queue, with no recursion.
*/
#ifndef COPYEXT_POOL_STORE_WRITE_H
#define COPYEXT_POOL_STORE_WRITE_H

#include "base/atomic.h"
#include "pool/store/store.h"

/* Runs WORK, the finalizers it causes and, if outermost, its frees: all or nothing. */
int store_write(Store *store, Work *work, void *argument);

/* The same for work that already runs inside a statement that can be undone, as DROP TABLE is. */
int store_write_in_place(Store *store, Work *work, void *argument);

#endif
