/* Allocation, all of it through sqlite3_malloc so that SQLite's limits and counters apply. */
#ifndef COPYEXT_BASE_MEMORY_H
#define COPYEXT_BASE_MEMORY_H

#include "base/sqlite.h"

/* COUNT zeroed elements of SIZE bytes, or NULL. A COUNT of zero still gives an allocation. */
void *memory_zeroed(i64 count, size_t size);

/* Enlarges an array of *CAPACITY elements of SIZE bytes. ARRAY is the address of its pointer. */
int memory_grow(void *array, int *capacity, size_t size);

/* Makes room for one more element in a struct that has members `at`, `count` and `capacity`. */
#define ARRAY_RESERVE(array)                                                                       \
  ((array)->count < (array)->capacity                                                              \
       ? SQLITE_OK                                                                                 \
       : memory_grow(&(array)->at, &(array)->capacity, sizeof(*(array)->at)))

/* Just past the last element. An empty array may be at NULL, to which C lets nothing be added. */
#define ARRAY_END(array) ((array)->count ? (array)->at + (array)->count : (array)->at)

/* Ends a sqlite3_str. *TEXT is never NULL on success, even when it is empty. */
int memory_finish_text(sqlite3_str *str, char **text);

/* sqlite3_mprintf with a result code. */
int memory_format(char **text, const char *format, ...);

#endif
