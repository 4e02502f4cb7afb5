/* Runs statements that use SQLite's JSON parser, working around two bugs of older versions. */
#ifndef COPYEXT_BASE_JSON_STATEMENT_H
#define COPYEXT_BASE_JSON_STATEMENT_H

#include "base/statements.h"

/*
** statement_open for SQL that uses json_each or json_tree. sqlite3_deserialize can break those
** tables (see builtin_table.h), and we cannot register them again. So once main was deserialized,
** such SQL runs on a private connection to an empty database.
*/
int json_table_open(Connection *connection, const Sql *sql, sqlite3_stmt **stmt);

/* Closes the private connection, if there is one. */
void json_connection_close(Connection *connection);

/*
** statement_next for SQL that parses JSON. Debian 12's SQLite reads JSON numbers with strtod,
** which takes 0.1 for 0 in a German locale. So the step is made with this thread in the locale
** "C".
*/
bool json_next(Connection *connection, sqlite3_stmt *stmt, int *rc);

#endif
