/*
** A pool's own table asks about open accesses at COMMIT, but not once it has been dropped, even if
** ROLLBACK TO brings it back with its accesses. Then copyext_commit_guard asks, which is never
** dropped.
*/
#ifndef COPYEXT_POOL_STORE_COMMIT_GUARD_H
#define COPYEXT_POOL_STORE_COMMIT_GUARD_H

#include "pool/store/store.h"

int commit_guard_register(Stores *stores);

/*
** Due before POOL's virtual table is dropped, as pool_alter does too. Refuses if an access is open
** on it. If any was in this transaction, it enlists the guard, which takes main's write lock.
*/
int commit_guard_prepare_drop(Store *store, const Pool *pool);

#endif
