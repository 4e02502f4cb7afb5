/* Carries a pool's objects over into the shadow tables that its new declaration calls for. */
#ifndef COPYEXT_POOL_STORE_REBUILD_H
#define COPYEXT_POOL_STORE_REBUILD_H

#include "pool/schema/pool.h"

/*
** Tries out a DROP TABLE, which fails with SQLITE_LOCKED while a statement is reading. It takes the
** write lock, and leaves no table behind.
*/
int rebuild_check_possible(Connection *connection, const char *schema);

typedef struct Rebuild {
  const Pool *before, *after; /* the pool under its old and its new declaration */
  const Field *dropped;       /* from `before`, or NULL */
  const Field *added;         /* to `after`, or NULL */
} Rebuild;

/* Changes the tables, and fails if an object breaks a new constraint. recount.h checks refs. */
int rebuild_storage(const Rebuild *rebuild);

#endif
