/* copyext: pools of objects with generational refs, and deep copies, for SQLite. */
#ifndef COPYEXT_H
#define COPYEXT_H

#include <sqlite3.h>

#define COPYEXT_VERSION "1.0.0"

#ifdef __cplusplus
extern "C" {
#endif

/* The entry point, for sqlite3_load_extension and sqlite3_auto_extension. */
int sqlite3_copyext_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
