/*
** A table's own ON CONFLICT clause must never replace or drop a row. OR ABORT sees to that, but it
** would also override the OR IGNORE of statements in the table's triggers. So a table that has
** triggers is written with ON CONFLICT DO NOTHING, and only a row that did not go in is tried with
** OR ABORT, to get SQLite's error.
*/
#include "rows/write/insert.h"

#include "rows/write/key_map.h"

static void copy_feed_value(Callback *self, sqlite3_context *context, int argc,
                            sqlite3_value **argv) {
  const CopyFeed *feed = (CopyFeed *)self;
  const WrittenColumn *column = &feed->table->columns[sqlite3_value_int(argv[0])];
  query_result(feed->rows.database, context, copied_value(feed->table, feed->rows.current, column));
}

CopyFeed copy_feed_of(const WrittenTable *table, const int *rows, int count) {
  assert(count > 0);
  return (CopyFeed){{{copy_feed_value}, .indexes = rows, .end = count, .current = rows[0]}, table};
}

/* The shape of an INSERT is these flags, each '0' or '1', and then the name of the database. */
enum { INSERT_ABORTS, INSERT_HAS_ONE_ROW, INSERT_USES_SET, INSERT_FLAG_COUNT };

static bool column_is_inserted(const WrittenColumn *column, bool uses_set) {
  if (uses_set && column->rules->set.type != VALUE_ABSENT) return true;
  return !column->column->generated && column->rule != COLUMN_DEFAULT;
}

static bool column_is_returned(const WrittenTable *table, const WrittenColumn *column,
                               bool uses_set) {
  return (table->is_read_back || uses_set) && column_is_needed(column) && column->changes;
}

static void write_copy_insert(sqlite3_str *sql, const void *owner, const char *shape) {
  const WrittenTable *table = owner;
  bool aborts = shape[INSERT_ABORTS] == '1', has_one_row = shape[INSERT_HAS_ONE_ROW] == '1';
  bool uses_set = shape[INSERT_USES_SET] == '1';
  sqlite3_str_appendf(sql, "INSERT %sINTO \"%w\".\"%w\"", aborts ? "OR ABORT " : "",
                      shape + INSERT_FLAG_COUNT, table->table->name);
  int inserted = 0;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_inserted(column, uses_set)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", inserted++ ? ", " : "(", column->column->name);
  }
  const char *before = has_one_row ? ") VALUES (" : ") SELECT ";
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_inserted(column, uses_set)) continue;
    sqlite3_str_appendf(sql, "%scopyext_call(?2, %d)", before, column->column->number);
    before = ", ";
  }
  if (inserted == 0) {
    sqlite3_str_appendall(sql, " DEFAULT VALUES");
  } else if (has_one_row) {
    sqlite3_str_appendchar(sql, 1, ')');
  } else {
    query_from_feed(sql, table->table, 1);
  }
  if (!aborts) sqlite3_str_appendall(sql, " ON CONFLICT DO NOTHING");
  before = " RETURNING ";
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_returned(table, column, uses_set)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", before, column->column->name);
    before = ", ";
  }
}

/*
** Keeps the values that RETURNING gives. PRAGMA count_changes adds a result row only to an INSERT
** that has no RETURNING, and nothing is read from that row.
*/
static int read_stored_values(const InsertBatch *batch, bool uses_set, sqlite3_stmt *stmt) {
  const WrittenTable *table = batch->table;
  int result = 0;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_returned(table, column, uses_set)) continue;
    assert(batch->count == 1);
    Value *stored = new_value(table, batch->rows[0], column);
    TRY(query_view(batch->writer->database, stmt, result++, 1, stored));
    TRY(tuples_keep(&batch->writer->bytes, stored));
    /* In RETURNING, SQLite 3.40 gives numbers the affinity of the table's first column. */
    i64 whole;
    if (stored->type == SQLITE_TEXT || !value_whole_number(stored, &whole)) continue;
    if (column->column->affinity == PREFERS_NUMBER) *stored = value_integer(whole);
    if (column->column->affinity == PREFERS_REAL)
      *stored = (Value){.type = SQLITE_FLOAT, .real = (double)whole};
  }
  return SQLITE_OK;
}

static int run_copy_insert(const InsertBatch *batch, bool aborts, bool *all_went_in) {
  RowDatabase *database = batch->writer->database;
  bool uses_set = row_is_set(batch->table, batch->rows[0]);
  CopyFeed feed = copy_feed_of(batch->table, batch->rows, batch->count);
  char *shape =
      sqlite3_mprintf("%d%d%d%s", aborts, batch->count == 1, uses_set, database->schema->name);
  if (!shape) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = query_open_shaped(database, write_copy_insert, batch->table, shape, &feed.rows, &stmt);
  sqlite3_free(shape);
  while (statement_next(database->connection, stmt, &rc)) {
    if (!batch->is_trial) rc = read_stored_values(batch, uses_set, stmt);
  }
  *all_went_in = sqlite3_changes(database->connection->db) == batch->count;
  return statement_close(stmt, rc);
}

static int record_new_keys(const InsertBatch *batch) {
  for (int i = 0; i < batch->count; i++)
    TRY(key_map_record(batch->writer, batch->table, batch->rows[i]));
  return SQLITE_OK;
}

/* If so, its INSERT is one of DEFAULT VALUES, which takes no ON CONFLICT. */
static bool table_has_only_defaults(const WrittenTable *table) {
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_is_inserted(column, false)) return false;
  }
  return true;
}

int insert_batch(InsertBatch *batch) {
  RowWriter *writer = batch->writer;
  const Table *table = batch->table->table;
  bool all_went_in = false;
  if (table->has_triggers && !table_has_only_defaults(batch->table)) {
    /* The triggers may call copy_of, for this row too if its key is known. */
    TRY(record_new_keys(batch));
    copy_map_publish(writer->connection, writer->map);
    TRY(run_copy_insert(batch, false, &all_went_in));
  }
  if (!all_went_in) TRY(run_copy_insert(batch, true, &all_went_in));
  if (all_went_in) return batch->is_trial ? SQLITE_OK : record_new_keys(batch);
  return fail(writer->connection, "a trigger kept a copy out of %s with RAISE(IGNORE)",
              table->name);
}
