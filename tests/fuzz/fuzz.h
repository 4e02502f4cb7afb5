/*
** What the fuzz targets share. Each input gets a new connection to a copy of the database that
** the script FUZZ_DATABASE builds, with an empty one attached as `other`.
** Besides a crash, a hang or a leak, it is a finding when a failed statement changes anything, or
** when a sound database is left damaged.
*/
#ifndef COPYEXT_TESTS_FUZZ_H
#define COPYEXT_TESTS_FUZZ_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef FUZZ_DATABASE
#define FUZZ_DATABASE "tests/support/world/world.sql"
#endif

/* The member of ARRAY that BYTE picks. */
#define FUZZ_PICK(array, byte) (array)[(unsigned char)(byte) % (sizeof(array) / sizeof *(array))]

/* Each target defines this. INPUT is never empty, and DB is inside a transaction. */
void fuzz_one(sqlite3 *db, const char *input);

/* Aborts with a report unless HOLDS. */
void fuzz_require(sqlite3 *db, bool holds, const char *what);

/* Runs the first statement of SQL, with the refs of the world for their $names and INPUT for any
** other parameter. */
int fuzz_run(sqlite3 *db, const char *sql, const char *input);

/* The same on a sound database, which must be unchanged after an error. True if there was none. */
bool fuzz_try(sqlite3 *db, const char *sql, const char *input);

/* Requires that the query SQL, with INPUT as in fuzz_run, succeeds and gives no row. */
void fuzz_require_no_rows(sqlite3 *db, const char *sql, const char *input);

/* Commits, and requires that a new connection can read every table and finds nothing wrong. */
void fuzz_require_sound(sqlite3 *db);

/* Runs one operation of the world's operations.sql, whatever comes of it. NUMBER wraps around. */
void fuzz_operate(sqlite3 *db, unsigned number);

/* A new connection to a copy of what DB holds. */
sqlite3 *fuzz_reopen(sqlite3 *db);
void fuzz_close(sqlite3 *db);

/* Attaches `other`, and begins a transaction. */
void fuzz_begin(sqlite3 *db);

#endif
