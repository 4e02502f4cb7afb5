/* Drops a shadow table for pool_alter, unless something of the user's depends on it. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_DROP_TABLE_H
#define COPYEXT_POOL_STORE_INTERNAL_DROP_TABLE_H

#include "pool/schema/pool.h"

/* An index, a trigger, or a foreign key with an ON DELETE action on the table is an error. */
int drop_shadow_table(const Pool *pool, Shadow shadow, Arena *arena);

#endif
