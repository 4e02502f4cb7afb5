/*
** Loans that are out of copyext_accesses while a COMMIT is tried.
**
** No commit may leave an access in the file, so xSync deletes the loans. But the COMMIT can still
** get SQLITE_BUSY, which leaves the transaction open, and SQLite tells a virtual table nothing of
** that. So xSync keeps the rows in memory, and they are put back before they are next looked for.
**
** They are also put back before any savepoint opens, as FTS5 writes its pending terms. A ROLLBACK
** TO therefore goes to a savepoint from before the COMMIT, which has its own rows.
*/
#ifndef COPYEXT_POOL_STORE_SET_ASIDE_H
#define COPYEXT_POOL_STORE_SET_ASIDE_H

#include "pool/store/store.h"

/* Moves every row of copyext_accesses into the store. */
int set_aside_take(Store *store);

int set_aside_put_back(Store *store);

/* For xSavepoint and xRollbackTo. */
int set_aside_begin_savepoint(Store *store, int savepoint);
void set_aside_roll_back_to(Store *store, int savepoint);

void set_aside_clear(Store *store);

#endif
