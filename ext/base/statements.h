/*
** Prepared statements, made on first use and kept.
**
** The SQL is written where it is used. A statement is looked up by the addresses of its format
** and of the strings that fill it, so no text is built or compared on a hit. Those strings must
** therefore live, unchanged, as long as the cache.
**
** A statement that has been stepped and not yet closed is never handed out again: code that is
** re-entered through a hook gets a second copy.
**
** In a statement with a join or an ORDER BY, write `column = +?1`. With a bare `?1` there, SQLite
** 3.54 plans for the bound value, and so prepares the statement again at each use.
*/
#ifndef COPYEXT_BASE_STATEMENTS_H
#define COPYEXT_BASE_STATEMENTS_H

#include "base/connection.h"

/* A sqlite3_mprintf format, then up to four strings. */
typedef struct Sql {
  const char *parts[5];
} Sql;
#define SQL(...) (&(Sql){{__VA_ARGS__}})

/* The parameters or the result of a statement that deals in integers only. NULL reads as 0. */
typedef struct Ints {
  i64 at[4];
} Ints;
#define INTS(...) (&(Ints){{__VA_ARGS__}})

/*
** Writes the SQL of a "shaped" statement: one that no fixed format can give. The SQL must depend
** on nothing but OWNER, such as a pool, and the text SHAPE, such as a list of its columns. The
** cache compares OWNER by address and SHAPE by content.
*/
typedef void SqlWriter(sqlite3_str *sql, const void *owner, const char *shape);

/* A cache of statements on the application's connection, or on DB. */
int statements_new(Connection *connection, Statements **cache);
int statements_new_on(Connection *connection, sqlite3 *db, Statements **cache);
void statements_free(Statements *cache);
Connection *statements_connection(const Statements *cache);

/* A cache keeps 1,000 statements between calls. This lets it keep COUNT more. */
void statements_keep_more(Statements *cache, int count);

/*
** Both finalize cached statements that are not running. statements_forget_all empties every cache,
** and statements_trim those that are too full. Neither may be called while a statement has been
** opened and not yet stepped, since that one does not count as running.
*/
void statements_forget_all(Connection *connection);
void statements_trim(Connection *connection);

/* These find or prepare a statement. The caller gives it back with statement_close. */
int statement_open(Statements *cache, const Sql *sql, sqlite3_stmt **stmt);
int statement_open_shaped(Statements *cache, SqlWriter *writer, const void *owner,
                          const char *shape, sqlite3_stmt **stmt);

/* Steps STMT. *ROW, unless ROW is NULL, says whether there is a row. */
int statement_step(Connection *connection, sqlite3_stmt *stmt, bool *row);

/* For loops: true while there is a row and *RC is SQLITE_OK. */
bool statement_next(Connection *connection, sqlite3_stmt *stmt, int *rc);

/* Steps STMT to its end. Any write needs this: under PRAGMA count_changes it stops at a row. */
int statement_finish(Connection *connection, sqlite3_stmt *stmt);

/* Gives STMT, which may be NULL, back to its cache. Passes RC on. */
int statement_close(sqlite3_stmt *stmt, int rc);

/* Opens, binds, steps once and closes. ROW, which may be NULL, is zeroed if there is no row. */
int statement_run(Statements *cache, const Sql *sql, const Ints *parameters, Ints *row);

/*
** Sets *CHANGED if SCHEMA may have changed since the last probe with this CACHE: by DDL (even
** another connection's, or DDL that was rolled back), by ATTACH or by deserialize. *PROBE is left
** running, so SCHEMA cannot change under the caller, who must close it whatever the result.
*/
int statement_probe_schema(Statements *cache, const char *schema, sqlite3_stmt **probe,
                           bool *changed);

/*
** Sets *EXPIRED if SQLite has expired all statements since the last probe, as DETACH does. Unlike
** statement_probe_schema, it takes no lock.
*/
int statement_probe_expiry(Statements *cache, bool *expired);

bool statement_is_cached(const Connection *connection, const sqlite3_stmt *stmt);

/* The next statement after STMT, which is NULL at first, that has begun and not ended. */
sqlite3_stmt *statement_next_running(sqlite3 *db, sqlite3_stmt *stmt);

/* The SQL of a running statement. An open BLOB handle is one that has none, and gives "". */
const char *statement_sql(sqlite3_stmt *stmt);

/* For SQL that is used once. The caller finalizes *STMT. */
int statement_prepare(Connection *connection, sqlite3_stmt **stmt, const char *format, ...);

/* Runs one statement to its end. Any text after that statement is never run. */
int statement_execute(Connection *connection, const char *format, ...);

#endif
