/*
** Runs a piece of work that writes, in a store that has been entered.
**
** Two things wait until the outermost write ends: freeing the objects that lost their last holder,
** and refusing a second holder of a unique object. So swapping two fields' refs frees nothing and
** is not refused, and a long chain is freed from a queue, with no recursion.
*/
#ifndef COPYEXT_POOL_STORE_WRITE_H
#define COPYEXT_POOL_STORE_WRITE_H

#include "base/atomic.h"
#include "pool/store/store.h"

/* Runs WORK, the finalizers it causes and, if outermost, its frees: all or nothing. */
int store_write(Store *store, Work *work, void *argument);

/* The same for work inside a statement whose own failure undoes it, such as DROP TABLE. */
int store_write_in_place(Store *store, Work *work, void *argument);

/* The same for work that simple_rule.h allows to go without a statement journal. */
int store_write_unjournaled(Store *store, Work *work, void *argument);

#endif
