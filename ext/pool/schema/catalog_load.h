/* Reads a catalog from the tables of sql/catalog.sql, and refuses one that is damaged. */
#ifndef COPYEXT_POOL_SCHEMA_CATALOG_LOAD_H
#define COPYEXT_POOL_SCHEMA_CATALOG_LOAD_H

#include "pool/schema/catalog.h"

/* Fails if SCHEMA has a catalog whose storage format is not one that this copyext knows. */
int catalog_check_format(Connection *connection, const char *schema);

/* Loads every pool of SCHEMA, on which the caller holds a transaction open. */
int catalog_load(Connection *connection, const char *schema, Catalog **loaded);

/*
** A catalog of nothing but the ancestors of NEW_POOL, which is parsed. It is all that CREATE needs,
** and loading every pool for each would make the cost of N pools grow with the square of N.
*/
int catalog_load_ancestors(Connection *connection, const Pool *new_pool, Catalog **loaded);

#endif
