/*
** A pool's own table asks about open accesses at COMMIT, but not once it has been dropped, even if
** ROLLBACK TO brings it back with its accesses. Then copyext_commit_guard asks, which is never
** dropped.
*/
#ifndef COPYEXT_POOL_STORE_COMMIT_GUARD_H
#define COPYEXT_POOL_STORE_COMMIT_GUARD_H

#include "pool/store/store.h"

int commit_guard_register(Stores *stores);

/* Has the guard check the end of the current transaction. It takes the write lock of main. */
int commit_guard_enlist(Store *store);

#endif
