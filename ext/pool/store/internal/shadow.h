/*
** The tables that hold a pool, and its row in the catalog.
**
**   P_poolrows(ref, "$type", "$held", field...)   a row an object, and a column for each field
**       that P declares, lists aside. Only a root has the two "$" columns.
**   P_poolitems(holder, field, position, item)    the items of P's lists. `field` counts P's own
**       lists from 0. Positions rise, and may have gaps. A dynamic pool adds `key`, in NFC, and
**       `spelling`, where the key was first written otherwise.
**   P_poolfree(ref)                               for each free slot, the ref it will issue next
**   P_poolholders(ref, holders, retains)          the objects that have more than one holder, or
**       a retain. For the others "$held" is the count: one more holder of a large shared object
**       then rewrites no large row.
**   P_poolnames(name, ref)                        a dynamic pool's namespaces, by name in NFC. A
**       ref here holds nothing: see store/namespaces.h.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_SHADOW_H
#define COPYEXT_POOL_STORE_INTERNAL_SHADOW_H

#include "pool/schema/catalog.h"

/* Records the derived POOL, which has DECLARATION, in its schema and makes its tables. */
int shadow_create(const Catalog *ancestors, Pool *pool, const char *declaration);

/* Makes one table of POOL, with its indexes. */
int shadow_create_table(const Pool *pool, Shadow shadow);

/* The same without the named indexes, which a table that was renamed away may still have. */
int shadow_create_unindexed(const Pool *pool, Shadow shadow);

/* Whether the schema has a table of that name, whether or not POOL should have one. */
int shadow_exists(const Pool *pool, Shadow shadow, bool *exists);

/* Whether the two would be given the same rows table, indexes and all. */
int shadow_same_rows_table(const Pool *a, const Pool *b, bool *same);

int shadow_drop(const Pool *pool);
int shadow_rename(const Pool *pool, const char *name);

/* Makes the connection's message name a pool where SQLite named its shadow table. Passes RC on. */
int shadow_reword_error(Connection *connection, int rc);

#endif
