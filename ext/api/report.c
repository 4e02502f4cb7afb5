/* The virtual table behind each table-valued function: it runs it, and keeps its rows. */
#include "api/call.h"
#include "base/memory.h"

enum { REPORT_MOST_ARGUMENTS = 4 };

struct Report {
  Value *at;
  int count, capacity;
  int width;
};

typedef struct ReportModule {
  Extension *extension;
  const Function *function;
} ReportModule;

typedef struct ReportTable {
  sqlite3_vtab base;
  ReportModule module;
  int width; /* the arguments' columns come after these */
} ReportTable;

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
  return SQLITE_OK;
}

static int report_connect(sqlite3 *db, void *data, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  const ReportModule *module = data;
  const Function *function = module->function;
  char *sql;
  TRY(memory_format(&sql, "CREATE TABLE x(%s)", function->columns));
  int rc = sqlite3_declare_vtab(db, sql);
  sqlite3_free(sql);
  TRY(rc);
  if (function->flags & INNOCUOUS) sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  ReportTable *table = memory_zeroed(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->module = *module;
  table->width = 1 - function->most;
  for (const char *c = function->columns; *c; c++)
    table->width += *c == ',';
  *vtab = &table->base;
  return SQLITE_OK;
}

static int report_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(vtab);
  return SQLITE_OK;
}

/* The arguments are the leading HIDDEN columns that have an equality. */
static int report_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const ReportTable *table = (ReportTable *)vtab;
  for (int argument = 0; argument < table->module.function->most; argument++) {
    int usable = -1, given = 0;
    for (int i = 0; i < info->nConstraint; i++) {
      const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
      if (constraint->iColumn != table->width + argument) continue;
      if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      given++;
      if (constraint->usable && usable < 0) usable = i;
    }
    if (given == 0) break;
    if (usable < 0) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[usable].argvIndex = argument + 1;
    info->aConstraintUsage[usable].omit = 1;
    info->idxNum = argument + 1;
  }
  /* Each run starts from nothing, so the planner should want few of them. */
  info->estimatedCost = info->idxNum < table->module.function->least ? 1e30 : 1e5 - info->idxNum;
  info->estimatedRows = 100;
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

static int report_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                         sqlite3_value **argv) {
  ReportCursor *cursor = (ReportCursor *)base;
  ReportTable *table = (ReportTable *)base->pVtab;
  report_cursor_reset(cursor);
  for (int i = 0; i < argc; i++) {
    cursor->arguments[i] = sqlite3_value_dup(argv[i]);
    if (!cursor->arguments[i]) return SQLITE_NOMEM;
  }
  cursor->report.width = table->width;
  Call call = {table->module.function, table->module.extension, .report = &cursor->report};
  int rc = call_run(&call, argc, argv);
  return error_to_vtab(call.connection, rc, call.function->name, &table->base);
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
  int argument = column - cursor->report.width;
  if (argument < 0) {
    Value value = value_borrow(&cursor->report.at[cursor->first_value + column]);
    value_result(context, &value);
  } else if (cursor->arguments[argument]) {
    sqlite3_result_value(context, cursor->arguments[argument]);
  }
  return SQLITE_OK;
}

static int report_rowid(sqlite3_vtab_cursor *base, i64 *rowid) {
  const ReportCursor *cursor = (ReportCursor *)base;
  *rowid = cursor->first_value / cursor->report.width + 1;
  return SQLITE_OK;
}

static void report_module_free(void *module) {
  extension_release(((ReportModule *)module)->extension);
  sqlite3_free(module);
}

int report_register(Extension *extension, const Function *function) {
  static const sqlite3_module methods = {.xConnect = report_connect,
                                         .xDisconnect = report_disconnect,
                                         .xBestIndex = report_best_index,
                                         .xOpen = report_open,
                                         .xClose = report_close,
                                         .xFilter = report_filter,
                                         .xNext = report_next,
                                         .xEof = report_eof,
                                         .xColumn = report_column,
                                         .xRowid = report_rowid};
  ReportModule *module = memory_zeroed(1, sizeof *module);
  if (!module) return SQLITE_NOMEM;
  *module = (ReportModule){extension_retain(extension), function};
  return sqlite3_create_module_v2(extension->connection.db, function->name, &methods, module,
                                  report_module_free);
}
