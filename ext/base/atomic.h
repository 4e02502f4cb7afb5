/*
** Makes a piece of work all or nothing, from any calling context.
**
** SAVEPOINT is refused while a writing statement is active, and plain nested writes commit one by
** one. So the work runs inside a statement of its own, an INSERT that inserts nothing:
**
**     INSERT INTO target SELECT NULL WHERE copyext_call(work)
**
** SQLite opens a statement journal for it, which takes in every nested write to the target's
** database and undoes them if the work fails. In autocommit mode there is one commit, at its end.
*/
#ifndef COPYEXT_BASE_ATOMIC_H
#define COPYEXT_BASE_ATOMIC_H

#include "base/statements.h"

typedef int Work(void *argument);

/*
** Runs WORK(ARGUMENT) inside that INSERT. TARGET is `"schema"."table"(column)`: it names a rowid
** or a NOT NULL column in the database that WORK writes, and lives as long as CACHE. WORK must stop
** at the first nested error. last_insert_rowid() is left as it was.
*/
int atomic_run(Statements *cache, const char *target, Work *work, void *argument);

/*
** The same without a journal, inside a write transaction. If WORK fails before it has changed a
** row, there is nothing to undo. If it fails later, the whole transaction is rolled back, so this
** is only for work that has met all its refusals by then. CACHE must be newer than the last change
** of schema. TARGET must name a NOT NULL column: SQLite 3.54 journals an INSERT of a rowid.
*/
int atomic_run_unjournaled(Statements *cache, const char *target, Work *work, void *argument);

/*
** Whether the statement that called the SQL function of CONTEXT will itself undo a failed write to
** TARGET's database. If not, the function must use atomic_run.
**
** This is for speed in a long copyext_run. When journals are in memory, each atomic_run
** inside such a statement walks all that the statement has journaled so far.
*/
bool atomic_is_done_by_caller(Connection *connection, sqlite3_context *context, const char *target);

#endif
