/*
** Creates, renames and drops the "shadow tables" that hold a pool P, and its row in the catalog.
**
**   P_poolrows(ref, "$type", "$held", field...)   one row for each object, and a column for each
**       field that P declares, except lists. Only a root has the two "$" columns: the object's
**       pool_type_code(), and whether it has any holder.
**   P_poolitems(holder, field, position, item)    the items of P's lists. `field` counts P's own
**       lists from 0. Positions rise, and may have gaps. A dynamic pool adds `key`, in NFC, and
**       `spelling`, the key as first written if that differs.
**   P_poolfree(ref)                               for each free slot, the ref it will issue next
**   P_poolholders(ref, holders, retains)          the objects that have more than one holder, or
**       a retain. For the others "$held" is the count. The counts are kept apart so that one more
**       holder of a large shared object does not rewrite its large row.
**   P_poolnames(name, ref)                        a dynamic pool's namespaces, by name in NFC. A
**       ref here is not a holder: see store/namespaces.h.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_SHADOW_H
#define COPYEXT_POOL_STORE_INTERNAL_SHADOW_H

#include "pool/schema/catalog.h"

/* Adds POOL, which has been through pool_derive, to the catalog, and makes its tables. */
int shadow_create(const Catalog *ancestors, Pool *pool, const char *declaration);

/* Makes one table of POOL, with its indexes, except those of ref_indexes.h. */
int shadow_create_table(const Pool *pool, Shadow shadow);

/* The name of the index for POOL's INDEX(...) of this NUMBER, or NULL. The caller frees it. */
char *shadow_key_index_name(const Pool *pool, int number);

/* The same without its named indexes, whose names a table that was renamed may still be using. */
int shadow_create_unindexed(const Pool *pool, Shadow shadow);

/* Whether POOL's table SHADOW exists, even if POOL's declaration calls for none. */
int shadow_exists(const Pool *pool, Shadow shadow, bool *exists);

/* Whether the two would be given the same rows table, indexes and all. */
int shadow_same_rows_table(const Pool *a, const Pool *b, bool *same);

int shadow_drop(const Pool *pool);
int shadow_rename(const Pool *pool, const char *name);

/* Makes the connection's message name a pool where SQLite named its shadow table. Passes RC on. */
int shadow_reword_error(Connection *connection, int rc);

#endif
