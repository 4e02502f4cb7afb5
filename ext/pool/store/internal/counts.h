/*
** Reads and writes holder counts. A count of 0 or 1 with no retain is stored in "$held" alone; any
** other also has a row in P_poolholders. A counted or unique object that loses its last holder, and
** a unique one that gains a second, is queued for the end of the outermost write.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_COUNTS_H
#define COPYEXT_POOL_STORE_INTERNAL_COUNTS_H

#include "pool/store/store.h"

int counts_read(const Object *object, Holders *holders);

/* Adds CHANGE, which may be negative, to the count of OBJECT, and keeps its `held` up to date. */
int counts_change(Store *store, Object *object, Holders change);

/* The same by ref, for strong refs that come or go. A ref that finds nothing is passed over. */
int counts_add(Store *store, Ref ref, i64 change);

/* As counts_add. It takes one statement if REF has several holders, and one more if it has not. */
int counts_add_shared(Store *store, Ref ref, i64 change);

/* Record the counts of objects whose rows were just inserted, with "$held" set to match. */
int counts_init(Store *store, const Pool *root, Ref ref, i64 holders);
int counts_init_clones(Store *store, const Pool *root, const Clone *clones, int count);
int counts_restore(Store *store, const Pool *root, Ref ref, Holders holders);

/* Drops what is recorded for an object that is being removed. */
int counts_delete(Store *store, const Object *object);

#endif
