/*
** How errors travel.
**
** A function that can fail returns a SQLite result code. It may leave a message in the
** connection; the SQL function or virtual table at the top takes it and puts its own name in
** front. A code with no message, such as SQLITE_NOMEM, gets SQLite's standard text.
*/
#ifndef COPYEXT_BASE_ERROR_H
#define COPYEXT_BASE_ERROR_H

#include "base/sqlite.h"

typedef struct Connection Connection;

/*
** error_set replaces the message. error_prefix puts its text and ": " before the message for RC.
** Both take sqlite3_mprintf formats, whose arguments may point into the current message.
*/
void error_set(Connection *connection, const char *format, ...);
void error_prefix(Connection *connection, int rc, const char *format, ...);

/* Records a message and gives the code: `return fail(connection, "no such pool: %s", name);` */
#define fail(connection, ...) (error_set(connection, __VA_ARGS__), SQLITE_ERROR)
#define fail_with(connection, code, ...) (error_set(connection, __VA_ARGS__), (code))

/* Records the message of the SQLite call that just returned RC. */
void error_from_sqlite(Connection *connection, int rc);

/*
** Returns "WHO: message" for RC, or just the message if WHO is NULL, and clears the connection's.
** The caller frees it. It is NULL if out of memory. A function that called itself through SQL is
** named only once.
*/
char *error_take(Connection *connection, int rc, const char *who);

void error_clear(Connection *connection);

/* Passes RC on from a virtual table method, moving any message into VTAB. */
int error_to_vtab(Connection *connection, int rc, const char *who, sqlite3_vtab *vtab);

#endif
