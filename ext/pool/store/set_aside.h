/*
** Keeps loans in memory, "set aside" from copyext_accesses, while a COMMIT is tried.
**
** No commit may leave an access in the file, so xSync deletes the loans. But the COMMIT can still
** get SQLITE_BUSY, which leaves the transaction open, and SQLite does not tell a virtual table of
** that. So xSync keeps the rows in memory, and they are put back before the table is next read.
**
** They are also put back whenever a savepoint opens. So if loans are set aside at a ROLLBACK TO,
** its savepoint is older than the COMMIT. The rollback itself restores the table, and the rows in
** memory are dropped.
*/
#ifndef COPYEXT_POOL_STORE_SET_ASIDE_H
#define COPYEXT_POOL_STORE_SET_ASIDE_H

#include "pool/store/store.h"

/* Moves every row of copyext_accesses into Store.set_aside. */
int set_aside_take(Store *store);

/* Moves them back, if there are any. */
int set_aside_put_back(Store *store);

/* For xSavepoint and xRollbackTo. */
int set_aside_begin_savepoint(Store *store, int savepoint);
void set_aside_roll_back_to(Store *store, int savepoint);

void set_aside_clear(Store *store);

#endif
