/*
** The virtual table behind each table-valued function. It runs the function and keeps the rows, so
** that the statement which reads them may write.
**
** Under OR, SQLite runs the function once for each side, and drops a row whose key it has seen. A
** rowid cannot tell the rows of one call from those of another, so the table has none. Its key is
** the arguments and the row's number, in HIDDEN columns that follow the function's own:
**
**     results..., arguments..., "$1", "$2", ..., rowid, _rowid_
**
** "$1" repeats the first argument, since a key column is NOT NULL and an argument is not.
*/
#include "api/call.h"
#include "base/builtin_table.h"
#include "base/memory.h"

enum { REPORT_MOST_ARGUMENTS = 4 };

struct Report {
  Value *at;
  int count, capacity;
  int width;
  i64 most_rows; /* that the statement will read, or 0 if that is not known */
};

typedef struct ReportCursor {
  sqlite3_vtab_cursor base;
  Report report;
  int first_value; /* of the current row */
  sqlite3_value *arguments[REPORT_MOST_ARGUMENTS];
} ReportCursor;

int report_add(Report *report, const Value *row) {
  for (int i = 0; i < report->width; i++) {
    Value value = value_borrow(&row[i]);
    TRY(ARRAY_RESERVE(report));
    TRY(value_keep(&value));
    report->at[report->count++] = value;
  }
  return report->count / report->width == report->most_rows ? SQLITE_DONE : SQLITE_OK;
}

static const Function *report_function(const sqlite3_vtab *vtab) {
  return builtin_data(vtab);
}

/* The number of result columns. Those of the arguments come after them. */
static int report_width(const Function *function) {
  int width = 1 - function->most;
  for (const char *c = function->columns; (c = strchr(c, ',')) != NULL; c++)
    width++;
  return width;
}

static int report_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  const Function *function = ((const BuiltinTable *)table)->data;
  assert(function->most <= REPORT_MOST_ARGUMENTS);
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "CREATE TABLE x(%s", function->columns);
  for (int i = 1; i <= REPORT_MOST_ARGUMENTS; i++)
    sqlite3_str_appendf(text, ", \"$%d\" HIDDEN", i);
  sqlite3_str_appendall(text, ", rowid INTEGER HIDDEN, _rowid_ INTEGER HIDDEN, PRIMARY KEY(");
  for (int i = 1; i <= function->most; i++)
    sqlite3_str_appendf(text, "\"$%d\", ", i);
  sqlite3_str_appendall(text, "rowid)) WITHOUT ROWID");
  char *sql;
  TRY(memory_finish_text(text, &sql));
  int rc =
      builtin_connect(table, sql, function->flags & INNOCUOUS ? SQLITE_VTAB_INNOCUOUS : 0, vtab);
  sqlite3_free(sql);
  return rc;
}

/* The place of an equality on COLUMN among INFO's constraints, a usable one if any is; or -1. */
static int find_equality(const sqlite3_index_info *info, int column) {
  int found = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (constraint->usable) return i;
    found = i;
  }
  return found;
}

/*
** True if the WHERE clause has a term that is no constraint, such as an OR or `depth = holder`.
** iTermOffset is a constraint's place among the terms, so a term after the last one goes unseen.
*/
static bool has_unshown_term(const sqlite3_index_info *info) {
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iTermOffset >= info->nConstraint) return true;
  }
  return false;
}

/*
** Passes LIMIT and OFFSET after the GIVEN arguments, if SQLite will neither sort nor drop any row.
** SQLite still applies them itself, which keeps compound selects right. They are the last terms,
** and SQLite 3.40 offers them even after an unshown one.
*/
static void ask_for_limit(sqlite3_index_info *info, int given) {
  int limit = -1, offset = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable) return;
    if (constraint->op == SQLITE_INDEX_CONSTRAINT_LIMIT) {
      limit = i;
    } else if (constraint->op == SQLITE_INDEX_CONSTRAINT_OFFSET) {
      offset = i;
    } else if (!info->aConstraintUsage[i].omit) {
      return;
    }
  }
  if (limit < 0 || info->nOrderBy > 0 || has_unshown_term(info)) return;
  info->aConstraintUsage[limit].argvIndex = given + 1;
  if (offset >= 0) info->aConstraintUsage[offset].argvIndex = given + 2;
}

/*
** Each run starts from nothing, so the planner should want few of them. But if the statement names
** an argument that is not among the GIVEN ones, each side of an OR may give it, and a run for each
** side must look cheaper than one run without it. A side that leaves the argument out is known by
** having more constraints than the whole, or in SQLite 3.40 by having no OR among its terms.
*/
static double report_cost(const Function *function, const sqlite3_index_info *info, int given) {
  if (given < function->least) return 1e30;
  for (int column = report_width(function) + given;
       column < report_width(function) + function->most; column++) {
    if (!(info->colUsed >> column & 1)) continue;
    int constraints = info->nConstraint < 8 ? info->nConstraint : 8;
    return (has_unshown_term(info) ? 1e28 : 1e20) / (1 << 3 * constraints);
  }
  return 1e5 - given;
}

/*
** In `f(a) WHERE (second = 1 AND ...) OR (second = 2 AND ...)`, SQLite 3.40 prices each side
*without
** the first argument, and takes only a plan that uses a constraint. It adds that argument later.
*/
static void offer_side_of_or(const Function *function, sqlite3_index_info *info) {
  for (int i = 1; i < function->most; i++) {
    int found = find_equality(info, report_width(function) + i);
    if (found < 0 || !info->aConstraint[found].usable) continue;
    info->aConstraintUsage[found].argvIndex = 1;
    info->estimatedCost = 1e12;
    return;
  }
}

/* The arguments are the leading HIDDEN columns that have an equality. idxNum counts them. */
static int report_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const Function *function = report_function(vtab);
  if (find_equality(info, report_width(function) + function->most) >= 0) {
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg =
        sqlite3_mprintf("too many arguments on %s() - max %d", function->name, function->most);
    return SQLITE_ERROR;
  }
  int given = 0;
  while (given < function->most) {
    int found = find_equality(info, report_width(function) + given);
    if (found < 0) break;
    if (!info->aConstraint[found].usable) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[found].argvIndex = ++given;
    info->aConstraintUsage[found].omit = 1;
  }
  if (given >= function->least) ask_for_limit(info, given);
  info->idxNum = given;
  info->estimatedCost = report_cost(function, info, given);
  info->estimatedRows = 100;
  if (given == 0) offer_side_of_or(function, info);
  return SQLITE_OK;
}

static int report_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  *cursor = memory_zeroed(1, sizeof(ReportCursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static void report_cursor_reset(ReportCursor *cursor) {
  for (int i = 0; i < cursor->report.count; i++)
    value_clear(&cursor->report.at[i]);
  sqlite3_free(cursor->report.at);
  for (int i = 0; i < REPORT_MOST_ARGUMENTS; i++)
    sqlite3_value_free(cursor->arguments[i]);
  *cursor = (ReportCursor){.base = cursor->base};
}

static int report_close(sqlite3_vtab_cursor *cursor) {
  report_cursor_reset((ReportCursor *)cursor);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* Report.most_rows, from COUNT VALUES: none, a LIMIT, or a LIMIT and an OFFSET. */
static i64 rows_within_limit(int count, sqlite3_value **values) {
  i64 limit = count > 0 ? sqlite3_value_int64(values[0]) : 0;
  i64 offset = count > 1 ? sqlite3_value_int64(values[1]) : 0;
  if (limit <= 0 || offset > INT64_MAX - limit) return 0;
  return offset > 0 ? limit + offset : limit;
}

static int report_filter(sqlite3_vtab_cursor *base, int given, const char *plan_text, int argc,
                         sqlite3_value **argv) {
  ReportCursor *cursor = (ReportCursor *)base;
  const Function *function = report_function(base->pVtab);
  report_cursor_reset(cursor);
  for (int i = 0; i < given; i++) {
    cursor->arguments[i] = sqlite3_value_dup(argv[i]);
    if (!cursor->arguments[i]) return SQLITE_NOMEM;
  }
  cursor->report.width = report_width(function);
  cursor->report.most_rows = rows_within_limit(argc - given, argv + given);
  Call call = {function, extension_of(builtin_connection(base->pVtab)), .report = &cursor->report};
  int rc = call_run(&call, given, argv);
  if (rc == SQLITE_DONE) return SQLITE_OK;
  return error_to_vtab(call.connection, rc, call.function->name, base->pVtab);
}

static int report_next(sqlite3_vtab_cursor *base) {
  ReportCursor *cursor = (ReportCursor *)base;
  cursor->first_value += cursor->report.width;
  return SQLITE_OK;
}

static int report_eof(sqlite3_vtab_cursor *base) {
  const ReportCursor *cursor = (ReportCursor *)base;
  return cursor->first_value >= cursor->report.count;
}

static int report_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const ReportCursor *cursor = (ReportCursor *)base;
  int width = cursor->report.width;
  int first_key = width + report_function(base->pVtab)->most;
  if (column < width) {
    Value value = value_borrow(&cursor->report.at[cursor->first_value + column]);
    value_result(context, &value);
  } else if (column < first_key) {
    sqlite3_value *argument = cursor->arguments[column - width];
    if (argument) sqlite3_result_value(context, argument);
  } else if (column < first_key + REPORT_MOST_ARGUMENTS) {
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

int report_register(Extension *extension, const Function *function) {
  static const sqlite3_module methods = {.xConnect = report_connect,
                                         .xDisconnect = builtin_disconnect,
                                         .xBestIndex = report_best_index,
                                         .xOpen = report_open,
                                         .xClose = report_close,
                                         .xFilter = report_filter,
                                         .xNext = report_next,
                                         .xEof = report_eof,
                                         .xColumn = report_column};
  return builtin_register(&extension->connection, function->name, &methods, (void *)function);
}
