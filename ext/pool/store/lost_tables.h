/*
** Empties a pool that has lost a shadow table, so that it can be dropped.
**
** The refs that were in the lost table are unknown, so the holders of every object are counted
** again from the refs that are left. Meanwhile every lost table in the schema is replaced by an
** empty one, so that the usual statements can run.
*/
#ifndef COPYEXT_POOL_STORE_LOST_TABLES_H
#define COPYEXT_POOL_STORE_LOST_TABLES_H

#include "pool/store/store.h"

/* Whether POOL or one of its ancestors has lost a table. */
int pool_has_lost_tables(const Pool *pool, bool *has_lost);

/* Removes the objects of POOL and, if it is a root, retires its slots. Runs inside DROP TABLE. */
int lost_tables_empty_pool(Store *store, const Pool *pool);

#endif
