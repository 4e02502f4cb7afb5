/*
** Emptying a pool that has lost a shadow table, so that it can be dropped.
**
** What the lost table held is unknown, so the holders of every object are counted again from the
** refs that are left. Empty tables stand in for the lost ones meanwhile, those of other pools too.
*/
#ifndef COPYEXT_POOL_STORE_SALVAGE_H
#define COPYEXT_POOL_STORE_SALVAGE_H

#include "pool/store/store.h"

/* Whether POOL or one of its ancestors has lost a table. */
int salvage_is_needed(const Pool *pool, bool *needed);

/* Removes the objects of POOL and, if it is a root, retires its slots. Runs inside DROP TABLE. */
int salvage_empty_pool(Store *store, const Pool *pool);

#endif
