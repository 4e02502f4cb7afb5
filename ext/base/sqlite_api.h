/*
** A loadable extension reaches SQLite through one global table of routines. A process can hold two
** copies of SQLite, such as Python's own and APSW's, and memory from one must not go to the other.
** So the table belongs to one copy for as long as any of its connections has copyext.
*/
#ifndef COPYEXT_BASE_SQLITE_API_H
#define COPYEXT_BASE_SQLITE_API_H

#include "base/sqlite.h"

/* Makes API the table in use, or refuses with a message from API's own allocator. */
int api_claim(const sqlite3_api_routines *api, char **error);

/* Call this once for each claim that succeeded, after the claimant's last call to SQLite. */
void api_release(void);

#endif
