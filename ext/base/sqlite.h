/* SQLite's API as an extension sees it, and the few conventions that every file shares. */
#ifndef COPYEXT_BASE_SQLITE_H
#define COPYEXT_BASE_SQLITE_H

/* assert() does nothing unless COPYEXT_DEBUG is defined, as it is for the tests. */
#undef NDEBUG
#ifndef COPYEXT_DEBUG
#define NDEBUG
#endif

/* Under -std=c11 the C library would hide uselocale, which json_statement.c needs. */
#if defined(__linux__) && defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is POSIX's */
#endif

#include <assert.h>
#include <sqlite3ext.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

SQLITE_EXTENSION_INIT3

/* Needed by newer libraries and ignored by older ones, whose headers lack it. */
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x01000000
#endif

typedef sqlite3_int64 i64;

/* Passes a failure up. Used only where the function has nothing of its own to release. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    int try_rc = (call);                                                                           \
    if (try_rc != SQLITE_OK) return try_rc;                                                        \
  } while (0)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The TYPE of which POINTER is the address of MEMBER. */
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif
