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
#ifndef COPYEXT_BASE_TABLE_FUNCTION_H
#define COPYEXT_BASE_TABLE_FUNCTION_H

#include "base/builtin_table.h"
#include "base/value.h"

enum { MOST_TABLE_ARGUMENTS = 4 };

/* The result of one call. */
typedef struct ResultRows {
  Value *at; /* row after row */
  int count, capacity;
  int width;                /* the values in a row */
  i64 most_rows;            /* that the statement will read, or 0 if that is not known */
  unsigned integer_subtype; /* the function may set this, to mark each integer that it gives */
} ResultRows;

/*
** Appends a copy of ROW, which has a value for each result column. Returns SQLITE_DONE once the
** statement's LIMIT is met; the function stops and passes that up as it would an error.
*/
int result_rows_add(ResultRows *rows, const Value *row);

typedef struct TableFunction {
  const char *name;
  const char *columns; /* its result columns, then a HIDDEN one for each argument */
  int least, most;     /* how many arguments it takes */
  int trust;           /* SQLITE_VTAB_INNOCUOUS, SQLITE_VTAB_DIRECTONLY or 0 */
  int (*run)(const struct TableFunction *self, int argc, sqlite3_value **argv, ResultRows *rows);
} TableFunction;

/* FUNCTION must last as long as CONNECTION. */
int table_function_register(Connection *connection, TableFunction *function);

static inline const TableFunction *function_of_table(const sqlite3_vtab *vtab) {
  return builtin_data(vtab);
}

/* The number of result columns, which is also the column number of the first argument. */
static inline int result_column_count(const TableFunction *function) {
  int count = 1 - function->most;
  for (const char *c = function->columns; (c = strchr(c, ',')) != NULL; c++)
    count++;
  return count;
}

/* xFilter gets idxNum arguments, then perhaps the LIMIT, then perhaps the OFFSET. */
int table_function_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);

#endif
