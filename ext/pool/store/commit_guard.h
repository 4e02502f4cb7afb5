/*
** Makes sure that COMMIT checks for open accesses even after a pool has been dropped.
**
** That check is in the xSync of a pool's virtual table. SQLite stops calling it once the table is
** dropped, even if ROLLBACK TO then brings back the table and its accesses. So the virtual table
** copyext_commit_guard, which is never dropped, joins the transaction and makes the same calls.
*/
#ifndef COPYEXT_POOL_STORE_COMMIT_GUARD_H
#define COPYEXT_POOL_STORE_COMMIT_GUARD_H

#include "pool/store/store.h"

int commit_guard_register(Stores *stores);

/*
** Call before dropping POOL's virtual table, in DROP TABLE or pool_alter. Fails if an access is
** open in POOL's family. If the store has had any access in this transaction, the guard joins the
** transaction, which takes main's write lock.
*/
int commit_guard_prepare_drop(Store *store, const Pool *pool);

#endif
