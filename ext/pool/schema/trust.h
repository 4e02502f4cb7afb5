/*
** SQLite 3.40 lets a CHECK call any function that is not deterministic, even a DIRECTONLY one.
** Later versions hold a CHECK to the rules for the rest of a schema, and so does this, for the
** tables that copyext writes.
*/
#ifndef COPYEXT_POOL_SCHEMA_TRUST_H
#define COPYEXT_POOL_SCHEMA_TRUST_H

#include "base/connection.h"

/* SQL is all or part of a CREATE TABLE statement for SCHEMA. */
int trust_check_table(Connection *connection, const char *schema, const char *sql);

bool trust_schema_is_trusted(Connection *connection);

#endif
