/* Creates, renames and drops a pool. Each runs inside SQLite's own DDL statement. */
#ifndef COPYEXT_POOL_STORE_POOLS_H
#define COPYEXT_POOL_STORE_POOLS_H

#include "pool/store/store.h"

/* The pool behind the virtual table NAME. */
int pools_find(Store *store, const char *name, const Pool **pool);

/* POOL is parsed from DECLARATION, and derived from ANCESTORS. STORE has not been entered. */
int pools_create(Store *store, const Catalog *ancestors, Pool *pool, const char *declaration);

int pools_rename(Store *store, const Pool *pool, const char *name);

/* For pool_alter: stores POOL's new DECLARATION. rebuild.h changes the shadow tables. */
int pools_set_declaration(const Pool *pool, const char *declaration);

/* Removes POOL's objects in slot order, with their finalizers, and then drops its tables. */
int pools_drop(Store *store, const Pool *pool);

#endif
