/* Declares the table of a table-valued function, runs the function and reads its rows. */
#include "base/table_function.h"

#include "base/memory.h"

typedef struct ResultCursor {
  sqlite3_vtab_cursor base;
  ResultRows rows;
  int first_value;                                /* where the current row begins in `rows.at` */
  sqlite3_value *arguments[MOST_TABLE_ARGUMENTS]; /* copies; NULL for those left out */
} ResultCursor;

int result_rows_add(ResultRows *rows, const Value *row) {
  assert(rows->width > 0);
  for (int i = 0; i < rows->width; i++) {
    Value value = value_borrow(&row[i]);
    TRY(ARRAY_RESERVE(rows));
    TRY(value_keep(&value));
    rows->at[rows->count++] = value;
  }
  return rows->count / rows->width == rows->most_rows ? SQLITE_DONE : SQLITE_OK;
}

static int result_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  const TableFunction *function = ((const BuiltinTable *)table)->data;
  assert(function->most <= MOST_TABLE_ARGUMENTS);
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "CREATE TABLE x(%s", function->columns);
  for (int i = 1; i <= MOST_TABLE_ARGUMENTS; i++)
    sqlite3_str_appendf(text, ", \"$%d\" HIDDEN", i);
  sqlite3_str_appendall(text, ", rowid INTEGER HIDDEN, _rowid_ INTEGER HIDDEN, PRIMARY KEY(");
  for (int i = 1; i <= function->most; i++)
    sqlite3_str_appendf(text, "\"$%d\", ", i);
  sqlite3_str_appendall(text, "rowid)) WITHOUT ROWID");
  char *sql;
  TRY(memory_finish_text(text, &sql));
  int rc = builtin_connect(table, sql, function->trust, vtab);
  sqlite3_free(sql);
  return rc;
}

static int result_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  *cursor = memory_zeroed(1, sizeof(ResultCursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static void result_cursor_reset(ResultCursor *cursor) {
  for (int i = 0; i < cursor->rows.count; i++)
    value_clear(&cursor->rows.at[i]);
  sqlite3_free(cursor->rows.at);
  for (int i = 0; i < MOST_TABLE_ARGUMENTS; i++)
    sqlite3_value_free(cursor->arguments[i]);
  *cursor = (ResultCursor){.base = cursor->base};
}

static int result_close(sqlite3_vtab_cursor *cursor) {
  result_cursor_reset((ResultCursor *)cursor);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* ResultRows.most_rows, from COUNT VALUES: none, a LIMIT, or a LIMIT and an OFFSET. */
static i64 rows_within_limit(int count, sqlite3_value **values) {
  i64 limit = count > 0 ? sqlite3_value_int64(values[0]) : 0;
  i64 offset = count > 1 ? sqlite3_value_int64(values[1]) : 0;
  if (limit <= 0 || offset > INT64_MAX - limit) return 0;
  return offset > 0 ? limit + offset : limit;
}

static int result_filter(sqlite3_vtab_cursor *base, int given, const char *plan_text, int argc,
                         sqlite3_value **argv) {
  ResultCursor *cursor = (ResultCursor *)base;
  const TableFunction *function = function_of_table(base->pVtab);
  result_cursor_reset(cursor);
  for (int i = 0; i < given; i++) {
    cursor->arguments[i] = sqlite3_value_dup(argv[i]);
    if (!cursor->arguments[i]) return SQLITE_NOMEM;
  }
  cursor->rows.width = result_column_count(function);
  cursor->rows.most_rows = rows_within_limit(argc - given, argv + given);
  int rc = function->run(function, given, argv, &cursor->rows);
  if (rc == SQLITE_DONE) return SQLITE_OK;
  return error_to_vtab(builtin_connection(base->pVtab), rc, function->name, base->pVtab);
}

static int result_next(sqlite3_vtab_cursor *base) {
  ResultCursor *cursor = (ResultCursor *)base;
  cursor->first_value += cursor->rows.width;
  return SQLITE_OK;
}

static int result_eof(sqlite3_vtab_cursor *base) {
  const ResultCursor *cursor = (ResultCursor *)base;
  return cursor->first_value >= cursor->rows.count;
}

static int result_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const ResultCursor *cursor = (ResultCursor *)base;
  int width = cursor->rows.width;
  int first_key = width + function_of_table(base->pVtab)->most;
  if (column < width) {
    Value value = value_borrow(&cursor->rows.at[cursor->first_value + column]);
    bool is_integer = value.type == SQLITE_INTEGER;
    value_result(context, &value);
    if (is_integer) sqlite3_result_subtype(context, cursor->rows.integer_subtype);
  } else if (column < first_key) {
    sqlite3_value *argument = cursor->arguments[column - width];
    if (argument) sqlite3_result_value(context, argument);
  } else if (column < first_key + MOST_TABLE_ARGUMENTS) {
    sqlite3_value *argument = cursor->arguments[column - first_key];
    if (argument && sqlite3_value_type(argument) != SQLITE_NULL) {
      sqlite3_result_value(context, argument);
    } else {
      sqlite3_result_zeroblob(context, 0);
    }
  } else {
    sqlite3_result_int(context, cursor->first_value / width + 1);
  }
  return SQLITE_OK;
}

int table_function_register(Connection *connection, TableFunction *function) {
  static const sqlite3_module methods = {.xConnect = result_connect,
                                         .xDisconnect = builtin_disconnect,
                                         .xBestIndex = table_function_best_index,
                                         .xOpen = result_open,
                                         .xClose = result_close,
                                         .xFilter = result_filter,
                                         .xNext = result_next,
                                         .xEof = result_eof,
                                         .xColumn = result_column};
  return builtin_register(connection, function->name, &methods, function);
}
