/* Carries a pool's objects over into the shadow tables that its new declaration calls for. */
#ifndef COPYEXT_POOL_STORE_REBUILD_H
#define COPYEXT_POOL_STORE_REBUILD_H

#include "pool/schema/pool.h"

/* Fails with SQLITE_LOCKED while a statement reads. Takes the write lock, and leaves nothing. */
int rebuild_check_possible(Connection *connection, const char *schema);

typedef struct Rebuild {
  const Pool *before, *after;
  const Field *dropped; /* from `before`, or NULL */
  const Field *added;   /* to `after`, or NULL */
} Rebuild;

/* Checks every object against the new constraints. recount.h sees to refs and their holders. */
int rebuild_storage(const Rebuild *rebuild);

#endif
