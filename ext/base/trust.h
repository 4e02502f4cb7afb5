/*
** Refuses a CHECK that calls an unsafe function, in the tables that copyext writes.
**
** Later versions of SQLite apply DIRECTONLY and PRAGMA trusted_schema to a CHECK as to the rest of
** a schema. SQLite 3.40 does so only for deterministic functions, so this covers the others.
*/
#ifndef COPYEXT_BASE_TRUST_H
#define COPYEXT_BASE_TRUST_H

#include "base/connection.h"

/* Checks each CHECK in SQL, which is all or part of a CREATE TABLE statement for SCHEMA. */
int trust_check_table(Connection *connection, const char *schema, const char *sql);

bool trust_schema_is_trusted(Connection *connection);

#endif
