#include "base/callback.h"

#include "base/memory.h"

static const char callback_pointer_type[] = "copyext_call";
static const char feed_pointer_type[] = "copyext_feed";

void callback_bind(sqlite3_stmt *stmt, int parameter, Callback *callback) {
  sqlite3_bind_pointer(stmt, parameter, callback, callback_pointer_type, NULL);
}

void feed_bind(sqlite3_stmt *stmt, int parameter, Feed *feed) {
  sqlite3_bind_pointer(stmt, parameter, feed, feed_pointer_type, NULL);
}

static void callback_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  Callback *callback = argc ? sqlite3_value_pointer(argv[0], callback_pointer_type) : NULL;
  if (callback) {
    callback->run(callback, context, argc - 1, argv + 1);
  } else {
    sqlite3_result_error(context, "copyext_call is internal to copyext", -1);
  }
}

enum { FEED_SOURCE_COLUMN = 3, FEED_FIRST_VALUE };
enum { FEED_MANY_ROWS = 1000000 };

typedef struct FeedCursor {
  sqlite3_vtab_cursor base;
  Feed *feed; /* NULL at the end */
  Feed once;  /* for FEED_ONCE */
} FeedCursor;

static int feed_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                        sqlite3_vtab **vtab, char **error) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "CREATE TABLE x(a INTEGER, b INTEGER, c INTEGER, source HIDDEN");
  for (int i = 0; i < FEED_MOST_VALUES; i++)
    sqlite3_str_appendf(text, ", v%d", i);
  sqlite3_str_appendall(text, ")");
  char *sql;
  TRY(memory_finish_text(text, &sql));
  int rc = builtin_connect(table, sql, SQLITE_VTAB_DIRECTONLY, vtab);
  sqlite3_free(sql);
  return rc;
}

static int feed_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  bool gives_ranges = info->nOrderBy > 0; /* see FEED_RANGE */
  info->orderByConsumed = true;
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iColumn != FEED_SOURCE_COLUMN || !info->aConstraint[i].usable)
      continue;
    info->aConstraintUsage[i].argvIndex = 1;
    info->aConstraintUsage[i].omit = 1;
    info->estimatedCost = gives_ranges ? 1e50 : 1;
    bool is_once = info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_ISNULL; /* see FEED_ONCE */
    info->idxNum = is_once;
    /* If SQLite expects under one row it may sort the join, and a feed of ranges may never end. */
    info->estimatedRows = gives_ranges || is_once ? FEED_MANY_ROWS : 1;
    break;
  }
  return SQLITE_OK;
}

static int feed_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  *cursor = memory_zeroed(1, sizeof(FeedCursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int feed_close(sqlite3_vtab_cursor *cursor) {
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int feed_next(sqlite3_vtab_cursor *base) {
  FeedCursor *cursor = (FeedCursor *)base;
  if (cursor->feed && !cursor->feed->next(cursor->feed)) cursor->feed = NULL;
  return SQLITE_OK;
}

static bool feed_has_no_more(Feed *self) {
  return false;
}

static int feed_filter(sqlite3_vtab_cursor *base, int is_once, const char *plan_text, int argc,
                       sqlite3_value **argv) {
  FeedCursor *cursor = (FeedCursor *)base;
  if (is_once) {
    cursor->once.next = feed_has_no_more;
    cursor->feed = &cursor->once;
    return SQLITE_OK;
  }
  cursor->feed = argc ? sqlite3_value_pointer(argv[0], feed_pointer_type) : NULL;
  return feed_next(base);
}

static int feed_eof(sqlite3_vtab_cursor *base) {
  return !((FeedCursor *)base)->feed;
}

static int feed_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const Feed *feed = ((FeedCursor *)base)->feed;
  if (column < FEED_FIRST_VALUE) {
    if (column < FEED_SOURCE_COLUMN && !feed->is_null) {
      sqlite3_result_int64(context, feed->cells[column]);
    }
    return SQLITE_OK;
  }
  const Value *value = &feed->values[column - FEED_FIRST_VALUE];
  switch (value->type) {
  case SQLITE_INTEGER: sqlite3_result_int64(context, value->integer); break;
  case SQLITE_FLOAT: sqlite3_result_double(context, value->real); break;
  case SQLITE_TEXT: sqlite3_result_text(context, value->bytes, value->size, SQLITE_STATIC); break;
  case SQLITE_BLOB: sqlite3_result_blob(context, value->bytes, value->size, SQLITE_STATIC); break;
  default: break;
  }
  return SQLITE_OK;
}

static int feed_rowid(sqlite3_vtab_cursor *base, i64 *rowid) {
  *rowid = ((FeedCursor *)base)->feed->cells[0];
  return SQLITE_OK;
}

int callback_register(Connection *connection) {
  static const sqlite3_module module = {.xConnect = feed_connect,
                                        .xDisconnect = builtin_disconnect,
                                        .xBestIndex = feed_best_index,
                                        .xOpen = feed_open,
                                        .xClose = feed_close,
                                        .xFilter = feed_filter,
                                        .xNext = feed_next,
                                        .xEof = feed_eof,
                                        .xColumn = feed_column,
                                        .xRowid = feed_rowid};
  TRY(builtin_register_internal(connection, "copyext_feed", &module, NULL));
  return sqlite3_create_function(connection->db, "copyext_call", -1,
                                 SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, callback_function, NULL,
                                 NULL);
}
