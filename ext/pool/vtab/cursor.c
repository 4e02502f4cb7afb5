/* Reads a pool for a query, a row at a time, through one statement of the store's. */
#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/find.h"
#include "pool/store/query.h"
#include "pool/store/scans.h"
#include "pool/vtab/table.h"

typedef struct PoolCursor {
  sqlite3_vtab_cursor base;
  Store *store;
  Catalog *catalog; /* held, since the store's may be replaced while the cursor is open */
  const Pool *pool;
  sqlite3_stmt *stmt; /* NULL at the end */
  Scan scan;
  struct {
    sqlite3_value **at;
    int count, capacity;
    int next;         /* the first value that has not been bound */
    int parameter;    /* of `stmt`, to which each is bound */
  } in;               /* the values of an IN, for each of which `stmt` runs in turn */
  bool in_slot_order; /* so no write can make the scan meet an object again */
  Ref ref;            /* of the current row */
  i64 loan;           /* the loan in `WHERE ref = loan`, or 0 */
  Ref loaned;         /* the object of `loan` */
  short positions[];  /* of each column in `stmt`, or 0 if it is not there */
} PoolCursor;

static PoolTable *cursor_table(const PoolCursor *cursor) {
  return (PoolTable *)cursor->base.pVtab;
}

static int cursor_new(PoolTable *table, sqlite3_vtab_cursor **opened) {
  const Pool *pool;
  TRY(pool_table_pool(table, &pool));
  PoolCursor *cursor =
      memory_zeroed(1, sizeof *cursor + (size_t)table->column_count * sizeof(short));
  if (!cursor) return SQLITE_NOMEM;
  cursor->store = table->store;
  cursor->catalog = catalog_retain(table->store->catalog);
  cursor->pool = pool;
  *opened = &cursor->base;
  return SQLITE_OK;
}

int pool_cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  PoolTable *table = (PoolTable *)vtab;
  int rc = store_enter(table->store);
  if (rc != SQLITE_OK) return pool_table_result(table, rc);
  rc = cursor_new(table, cursor);
  store_leave(table->store);
  return pool_table_result(table, rc);
}

static void cursor_stop(PoolCursor *cursor) {
  scan_end(cursor->store, &cursor->scan);
  statement_close(cursor->stmt, SQLITE_OK);
  cursor->stmt = NULL;
  if (!cursor->in.at) return;
  for (int i = 0; i < cursor->in.count; i++)
    sqlite3_value_free(cursor->in.at[i]);
  sqlite3_free(cursor->in.at);
  memset(&cursor->in, 0, sizeof cursor->in);
}

static int bind_next_in_value(PoolCursor *cursor) {
  sqlite3_reset(cursor->stmt);
  return sqlite3_bind_value(cursor->stmt, cursor->in.parameter, cursor->in.at[cursor->in.next++]);
}

static bool cursor_step(PoolCursor *cursor, int *rc) {
  while (!statement_next(cursor->store->connection, cursor->stmt, rc)) {
    if (*rc != SQLITE_OK || cursor->in.next == cursor->in.count) return false;
    *rc = bind_next_in_value(cursor);
  }
  return true;
}

int pool_cursor_close(sqlite3_vtab_cursor *base) {
  PoolCursor *cursor = (PoolCursor *)base;
  Connection *connection = cursor_table(cursor)->connection;
  cursor_stop(cursor);
  catalog_release(cursor->catalog);
  sqlite3_free(cursor);
  if (connection->depth == 0) statements_trim(connection);
  return SQLITE_OK;
}

int pool_cursor_next(sqlite3_vtab_cursor *base) {
  PoolCursor *cursor = (PoolCursor *)base;
  int rc = SQLITE_OK;
  while (cursor_step(cursor, &rc)) {
    cursor->ref = sqlite3_column_int64(cursor->stmt, 0);
    if (scan_skips(&cursor->scan, cursor->ref)) continue;
    return cursor->in_slot_order ? SQLITE_OK : scan_remember(&cursor->scan, cursor->ref);
  }
  cursor_stop(cursor);
  return pool_table_result(cursor_table(cursor), rc);
}

/*
** A comparison on the shadow table would read a field that an open access may forbid. So such a
** term is dropped: SQLite then compares by itself, and xColumn refuses the rows that are
** forbidden. An order cannot be dropped, so it fails at once.
*/
static int check_term_access(PoolCursor *cursor, const PlanTerm *term) {
  Store *store = cursor->store;
  if (!store->may_have_accesses || term->column == 0) return SQLITE_OK;
  TRY(store_enter(store));
  const Pool *pool;
  bool blocked = false;
  int rc = pool_table_pool(cursor_table(cursor), &pool);
  if (rc == SQLITE_OK) {
    rc = access_check_column(store, pool, pool->fields[term->column - 1],
                             term_is_order(term) ? NULL : &blocked);
  }
  store_leave(store);
  if (blocked) *term->mode = MODE_DROPPED;
  return rc;
}

static int find_loan(PoolCursor *cursor, sqlite3_value *argument) {
  Store *store = cursor->store;
  Value value;
  i64 number;
  TRY(value_view(argument, &value));
  if (!value_whole_number(&value, &number) || !access_was_loan(store, number)) return SQLITE_OK;
  cursor->loan = number;
  return access_find_loan(store, number, &cursor->loaned);
}

/*
** Copies the values of the IN LIST to the cursor. A number among them drops the term if the column
** is not numeric, since SQLite may find it equal to text that the index would not find.
*/
static int keep_in_values(PoolCursor *cursor, const PlanTerm *term, sqlite3_value *list) {
  bool numeric = cursor_table(cursor)->columns[term->column].numeric;
  sqlite3_value *value;
  int rc = sqlite3_vtab_in_first(list, &value);
  for (; rc == SQLITE_OK && *term->mode != MODE_DROPPED; rc = sqlite3_vtab_in_next(list, &value)) {
    if (!numeric && sqlite3_value_type(value) <= SQLITE_FLOAT) *term->mode = MODE_DROPPED;
    TRY(ARRAY_RESERVE(&cursor->in));
    value = sqlite3_value_dup(value);
    if (!value) return SQLITE_NOMEM;
    cursor->in.at[cursor->in.count++] = value;
  }
  if (*term->mode == MODE_DROPPED) cursor->in.next = cursor->in.count;
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* Fits PLAN to the arguments and to the accesses that are open. */
static int adapt_plan(PoolCursor *cursor, char *plan, sqlite3_value **argv) {
  const PoolTable *table = cursor_table(cursor);
  sqlite3_uint64 used;
  char *terms = plan_used_columns(plan, &used);
  for (int column = 1, position = 0; column < table->column_count; column++) {
    bool is_selected = plan_uses(used, column) && !cursor->pool->fields[column - 1]->list;
    cursor->positions[column] = (short)(is_selected ? ++position : 0);
  }
  cursor->loan = 0;
  cursor->in_slot_order = false;
  bool has_order = false;
  PlanTerm term;
  for (int i = 0; plan_next_term(&terms, &term); i++) {
    if (term.operation == TERM_LOOKUP) TRY(find_loan(cursor, argv[i]));
    if (term.operation == TERM_LOOKUP || term_is_order(&term)) {
      if (!has_order) cursor->in_slot_order = term.column == 0;
      has_order = true;
    } else if (!table->columns[term.column].numeric &&
               sqlite3_value_type(argv[i]) <= SQLITE_FLOAT) {
      *term.mode = MODE_OR_TEXT;
    }
    TRY(check_term_access(cursor, &term));
    if (term.operation != TERM_IN) continue;
    cursor->in.parameter = i + 1;
    TRY(keep_in_values(cursor, &term, argv[i]));
  }
  return SQLITE_OK;
}

static int cursor_start(PoolCursor *cursor, const char *given_plan, int argc,
                        sqlite3_value **argv) {
  const Pool *pool = cursor->pool;
  char plan[PLAN_TEXT_SIZE];
  assert(strlen(given_plan) < sizeof plan);
  memcpy(plan, given_plan, strlen(given_plan) + 1);
  TRY(adapt_plan(cursor, plan, argv));
  TRY(plan_open(pool, plan, &cursor->stmt));
  int parameters = sqlite3_bind_parameter_count(cursor->stmt);
  for (int i = 0; i < argc && i < parameters; i++) {
    TRY(sqlite3_bind_value(cursor->stmt, i + 1, argv[i]));
  }
  if (cursor->in.next < cursor->in.count) TRY(bind_next_in_value(cursor));
  if (cursor->loan) sqlite3_bind_int64(cursor->stmt, 1, cursor->loaned);
  scan_begin(cursor->store, &cursor->scan, pool->family);
  return SQLITE_OK;
}

int pool_cursor_filter(sqlite3_vtab_cursor *base, int unused, const char *plan, int argc,
                       sqlite3_value **argv) {
  PoolCursor *cursor = (PoolCursor *)base;
  cursor_table(cursor)->last_rowid_argument = NULL;
  cursor_stop(cursor);
  int rc = cursor_start(cursor, plan, argc, argv);
  if (rc == SQLITE_OK) return pool_cursor_next(base);
  cursor_stop(cursor);
  return pool_table_result(cursor_table(cursor), rc);
}

int pool_cursor_eof(sqlite3_vtab_cursor *base) {
  return !((PoolCursor *)base)->stmt;
}

static int check_readable(PoolCursor *cursor, const Field *field) {
  Store *store = cursor->store;
  TRY(store_enter(store));
  int loans_in_use = store->loans_in_use.count;
  Value loan = value_integer(cursor->loan);
  Object object = {cursor->ref, cursor->pool};
  int rc = cursor->loan ? access_resolve(store, &loan, &object.ref) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = access_check_field(store, &object, field, INTENT_READ);
  store->loans_in_use.count = loans_in_use;
  store_leave(store);
  return rc;
}

static int read_column(PoolCursor *cursor, sqlite3_context *context, int column) {
  const Field *field = cursor->pool->fields[column - 1];
  if (cursor->store->may_have_accesses) TRY(check_readable(cursor, field));
  Value value;
  if (cursor->positions[column]) {
    /* sqlite3_result_value would allocate anew for each text. */
    TRY(value_view_column(cursor->stmt, cursor->positions[column], &value));
    value_result(context, &value);
    if (field->kind != FIELD_VALUE) sqlite3_result_subtype(context, cursor->store->ref_subtype);
    return SQLITE_OK;
  }
  Cell cell = {0};
  int rc = object_peek_cell(cursor->ref, field, &cell);
  if (rc == SQLITE_OK) rc = cell_get(&cell, field, &value);
  if (rc == SQLITE_OK) value_result(context, &value);
  cell_clear(&cell);
  return rc;
}

int pool_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  PoolCursor *cursor = (PoolCursor *)base;
  if (sqlite3_vtab_nochange(context)) return SQLITE_OK;
  if (column == 0) {
    sqlite3_result_int64(context, cursor->ref);
    sqlite3_result_subtype(context, cursor->store->ref_subtype);
    return SQLITE_OK;
  }
  int rc = read_column(cursor, context, column);
  return rc == SQLITE_OK ? rc : pool_table_result(cursor_table(cursor), rc);
}

/* A loan goes to xUpdate as the rowid, so that UPDATE ... WHERE ref = loan writes under it. */
int pool_cursor_rowid(sqlite3_vtab_cursor *base, i64 *rowid) {
  const PoolCursor *cursor = (PoolCursor *)base;
  *rowid = cursor->loan ? cursor->loan : cursor->ref;
  return SQLITE_OK;
}
