/*
** Rolls a transaction back when no statement can be prepared. After an interrupt or a failed
** allocation, none can until the caller's own statement has ended. Only work that cannot use
** atomic_run needs this: see savepoint.h.
**
** SQLite rolls the transaction back when a statement that might write is interrupted. The guard is
** such a statement, prepared in advance. It has two states:
**
**   armed     It is running, so no change of schema can expire it.
**   disarmed  It is only prepared. SAVEPOINT, RELEASE, COMMIT and the DROP of an ordinary table
**             need this: SQLite refuses them beside a running writer. They do not expire it,
**             except for a DROP that changes the TEMP schema: see docs/guides/alter.md.
*/
#ifndef COPYEXT_BASE_ROLLBACK_GUARD_H
#define COPYEXT_BASE_ROLLBACK_GUARD_H

#include "base/connection.h"

/* Prepares a new guard, disarmed, in place of any old one. Call this before the others. */
int rollback_guard_disarm(Connection *connection);
int rollback_guard_arm(Connection *connection);

/* statement_execute for SQL that needs the guard disarmed. On success the guard is armed again. */
int rollback_guard_execute(Connection *connection, const char *format, ...);

/* Rolls the whole transaction back, and interrupts the caller. */
void rollback_guard_roll_back(Connection *connection);

void rollback_guard_free(Connection *connection);

#endif
