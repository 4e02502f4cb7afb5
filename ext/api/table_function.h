/*
** The virtual table behind each table-valued function. xFilter runs the function to its end and
** keeps the rows, so that the statement which reads them may write.
**
** Under OR, SQLite runs the function once for each side, and drops a row whose key it has seen. A
** rowid cannot tell the rows of one call from those of another, so the table is WITHOUT ROWID. Its
** key is the arguments and the row's number, in HIDDEN columns that follow the function's own:
**
**     results..., arguments..., "$1", "$2", ..., rowid, _rowid_
**
** A key column is NOT NULL. So "$1" repeats the first argument, with an empty BLOB for NULL.
*/
#ifndef COPYEXT_API_TABLE_FUNCTION_H
#define COPYEXT_API_TABLE_FUNCTION_H

#include "api/call.h"
#include "base/builtin_table.h"

int table_function_register(Extension *extension, const Function *function);

static inline const Function *function_of_table(const sqlite3_vtab *vtab) {
  return builtin_data(vtab);
}

/* The number of result columns, which is also the column number of the first argument. */
static inline int result_column_count(const Function *function) {
  int count = 1 - function->most;
  for (const char *c = function->columns; (c = strchr(c, ',')) != NULL; c++)
    count++;
  return count;
}

/* xFilter gets idxNum arguments, then perhaps the LIMIT, then perhaps the OFFSET. */
int table_function_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);

#endif
