/*
** Finalizes the cached statements when the application closes the connection.
**
** sqlite3_close refuses while any statement exists. The only warning it gives an extension is that
** it first disconnects every virtual table that no statement uses. copyext_close_signal is such a
** table: it is connected whenever a cache holds anything, and never read.
*/
#ifndef COPYEXT_BASE_CLOSE_SIGNAL_H
#define COPYEXT_BASE_CLOSE_SIGNAL_H

#include "base/connection.h"

/*
** Connects copyext_close_signal; call it before caching a statement. If a user's table hides that
** name, Connection.has_close_signal stays false, and statements_trim then empties the caches.
*/
int close_signal_connect(Connection *connection);

#endif
