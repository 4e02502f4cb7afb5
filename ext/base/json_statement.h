/* Runs statements that use SQLite's JSON parser, in spite of two faults that it has had. */
#ifndef COPYEXT_BASE_JSON_STATEMENT_H
#define COPYEXT_BASE_JSON_STATEMENT_H

#include "base/statements.h"

/*
** Opens SQL that uses json_each or json_tree. They are built-in tables, which sqlite3_deserialize
** can break (see builtin_table.h), and not ours to register again. So from then on they run on an
** empty connection of our own.
*/
int json_table_open(Connection *connection, const Sql *sql, sqlite3_stmt **stmt);

/* Closes that connection, if there is one. */
void json_connection_close(Connection *connection);

/*
** As statement_next. Debian 12's SQLite reads JSON numbers with strtod, which takes 0.1 for 0 in a
** German locale. So this thread steps in the locale C.
*/
bool json_next(Connection *connection, sqlite3_stmt *stmt, int *rc);

#endif
