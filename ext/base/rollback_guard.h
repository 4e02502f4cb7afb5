/*
** A way to roll back when no statement can be prepared: after an interrupt or a failed allocation,
** none can until the caller's own statement has ended. Only work that spans several statements
** with no wrapper (see atomic.h) needs it.
**
** SQLite rolls the transaction back when a statement that might write is interrupted, so we keep
** one at hand. While it is taut (running), no change of schema can expire it. It must be slack
** (only prepared) for SAVEPOINT, RELEASE and the DROP of an ordinary table, which expire nothing.
*/
#ifndef COPYEXT_BASE_ROLLBACK_GUARD_H
#define COPYEXT_BASE_ROLLBACK_GUARD_H

#include "base/connection.h"

/* This also makes the line, if there is none. */
int rollback_guard_disarm(Connection *connection);
int rollback_guard_arm(Connection *connection);

/* statement_execute for a statement that needs the line slack. It is taut again afterwards. */
int rollback_guard_execute(Connection *connection, const char *format, ...);

/* Rolls the whole transaction back, and interrupts the caller. */
void rollback_guard_roll_back(Connection *connection);

void rollback_guard_free(Connection *connection);

#endif
