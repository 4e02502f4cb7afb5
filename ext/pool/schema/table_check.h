/*
** Checks that the tables which copyext's statements name are what they should be. Those statements
** count as the application's own, so they would reach even a DIRECTONLY module. A database file
** could otherwise put a virtual table, or a view that never ends, under one of those names.
*/
#ifndef COPYEXT_POOL_SCHEMA_TABLE_CHECK_H
#define COPYEXT_POOL_SCHEMA_TABLE_CHECK_H

#include "pool/schema/catalog.h"

/* Whether SCHEMA has a table or view called NAME. A virtual table is an error. */
int catalog_has_plain_table(Connection *connection, const char *schema, const char *name,
                            bool *exists);

/*
** These fail if a table of the catalog or a shadow table is not an ordinary table, or if a view or
** a virtual table hides a built-in table. They also apply trust.h to the tables that copyext
** writes. The first looks only at names that begin with "copyext_", and needs no pool loaded.
*/
int table_check_catalog(const Catalog *catalog, const char *schema);
int table_check_all(const Catalog *catalog, const char *schema);

#endif
