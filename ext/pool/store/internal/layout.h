/*
** Whether the tables of the catalog and of a pool are there, with the columns that the storage
** format gives them. A difference is an error whose message describes it.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_LAYOUT_H
#define COPYEXT_POOL_STORE_INTERNAL_LAYOUT_H

#include "pool/schema/pool.h"

enum { LAYOUT_CATALOG_TABLES = 4 };

/* Checks the catalog's table number TABLE, from 0 to below LAYOUT_CATALOG_TABLES. */
int layout_check_catalog(Connection *connection, const char *schema, int table);

/* A table that POOL has no use for is a difference too. */
int layout_check_shadow(const Pool *pool, Shadow shadow);

/* Whether SQL, which is that of a virtual table in sqlite_schema, declares a pool. */
bool layout_declares_pool(const char *sql);

#endif
