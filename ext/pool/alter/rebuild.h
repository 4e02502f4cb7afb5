/* Carries a pool's objects over into the shadow tables that its new declaration calls for. */
#ifndef COPYEXT_POOL_ALTER_REBUILD_H
#define COPYEXT_POOL_ALTER_REBUILD_H

#include "pool/alter/redeclare.h"

/* Fails with SQLITE_LOCKED while a statement reads. Takes the write lock, and leaves nothing. */
int rebuild_check_possible(Connection *connection, const char *schema);

/* Checks every object against the new constraints. Refs and their holders are not its business. */
int rebuild_storage(const Redeclaration *plan);

#endif
