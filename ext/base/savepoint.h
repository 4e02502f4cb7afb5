/*
** Makes a change of schema all or nothing, from a function.
**
** Other writers use atomic_run, but that is a running statement: SQLite drops no table while one
** runs, and does not undo a CREATE in memory along with it. So this work runs under a SAVEPOINT.
** SQLite refuses a SAVEPOINT while a writer runs, so the caller must be a plain SELECT.
*/
#ifndef COPYEXT_BASE_SAVEPOINT_H
#define COPYEXT_BASE_SAVEPOINT_H

#include "base/atomic.h"

/* Whether only the caller runs, and only reads. Undoing a change of schema aborts any others. */
bool savepoint_is_possible(const Connection *connection);

/*
** Runs WORK(ARGUMENT), which needs savepoint_is_possible. The guard of rollback_guard.h is armed
** meanwhile, and covers a failure to roll back. last_insert_rowid() is left as it was.
*/
int savepoint_run(Connection *connection, Work *work, void *argument);

#endif
