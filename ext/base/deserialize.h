/*
** Notices sqlite3_deserialize, which before SQLite 3.54 tells nobody. It expires no statement, so
** ours would go on with the old schema, and it leaves built-in tables pointing at freed memory.
*/
#ifndef COPYEXT_BASE_DESERIALIZE_H
#define COPYEXT_BASE_DESERIALIZE_H

#include "base/connection.h"

/* Call this once, when the extension is loaded. */
void deserialize_watch(Connection *connection);

/* If a database was deserialized since the last check, drops what was prepared for the old one. */
int deserialize_check(Connection *connection);

#endif
