/*
** A table's own ON CONFLICT clause must never replace or drop a row. OR ABORT sees to that, but it
** would also override the OR IGNORE of statements in the table's triggers. So a table that has
** triggers is written with ON CONFLICT DO NOTHING, and only a row that did not go in is tried with
** OR ABORT, to get SQLite's error.
*/
#include "rows/write/insert.h"

#include "rows/write/remap.h"

/* One form of the INSERT for a table. */
typedef struct CopyInsert {
  const WrittenTable *table;
  bool aborts, has_one_row, uses_set;
  bool reads_columns; /* of the feed, which is quicker than copyext_call */
} CopyInsert;

static bool column_is_inserted(const WrittenColumn *column, bool uses_set) {
  if (column->column->generated) return false;
  return column->rule != COLUMN_DEFAULT || (uses_set && column->rules->set.type != VALUE_ABSENT);
}

static bool column_is_returned(const CopyInsert *insert, const WrittenColumn *column) {
  return (insert->table->is_read_back || insert->uses_set) && column_is_needed(column) &&
         column->changes && insert->table->table->kind == TABLE_ORDINARY;
}

static void write_copy_insert(sqlite3_str *sql, const void *owner, const char *schema) {
  const CopyInsert *insert = owner;
  const WrittenTable *table = insert->table;
  sqlite3_str_appendf(sql, "INSERT %sINTO \"%w\".\"%w\"", insert->aborts ? "OR ABORT " : "", schema,
                      table->table->name);
  int inserted = 0;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_inserted(column, insert->uses_set)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", inserted++ ? ", " : "(", column->column->name);
  }
  const char *before = insert->has_one_row ? ") VALUES (" : ") SELECT ";
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_inserted(column, insert->uses_set)) continue;
    sqlite3_str_appendf(sql, insert->reads_columns ? "%sv%d" : "%scopyext_call(?2, %d)", before,
                        column->column->number);
    before = ", ";
  }
  if (inserted == 0) {
    sqlite3_str_appendall(sql, " DEFAULT VALUES");
  } else if (insert->has_one_row) {
    sqlite3_str_appendchar(sql, 1, ')');
  } else {
    query_from_feed(sql, table->table, 1);
  }
  if (!insert->aborts) sqlite3_str_appendall(sql, " ON CONFLICT DO NOTHING");
  before = " RETURNING ";
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_returned(insert, column)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", before, column->column->name);
    before = ", ";
  }
}

/*
** Keeps the values that RETURNING gives. PRAGMA count_changes adds a result row only to an INSERT
** that has no RETURNING, and nothing is read from that row.
*/
static int read_stored_values(const InsertBatch *batch, const CopyInsert *insert,
                              sqlite3_stmt *stmt) {
  WrittenTable *table = batch->table;
  int result = 0;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_returned(insert, column)) continue;
    assert(batch->count == 1);
    Value stored;
    TRY(query_view(batch->writer->database, stmt, result++, 1, &stored));
    /* In RETURNING, SQLite 3.40 gives numbers the affinity of the table's first column. */
    i64 whole;
    if (stored.type != SQLITE_TEXT && value_whole_number(&stored, &whole)) {
      if (column->column->affinity == PREFERS_NUMBER) stored = value_integer(whole);
      if (column->column->affinity == PREFERS_REAL)
        stored = (Value){.type = SQLITE_FLOAT, .real = (double)whole};
    }
    TRY(store_value(table, batch->rows->index, column, &stored));
  }
  return SQLITE_OK;
}

/* Feeds the table's `copy`, working it out anew for each row after the first. */
typedef struct CopyFeed {
  RowFeed rows;
  const InsertBatch *batch;
  int fed;
  int rc; /* a failure ends the feed */
} CopyFeed;

static bool copy_feed_next(Feed *self) {
  CopyFeed *feed = CONTAINER_OF(self, CopyFeed, rows.feed);
  const InsertBatch *batch = feed->batch;
  if (feed->fed == batch->count) return false;
  int row = batch->rows[feed->fed].index;
  if (feed->fed++ == 0) return true;
  feed->rc = row_writer_load(batch->writer, batch->table, row);
  if (feed->rc == SQLITE_OK) feed->rc = remap_row(batch->writer, batch->table, row);
  return feed->rc == SQLITE_OK;
}

static int run_copy_insert(const InsertBatch *batch, bool aborts, bool *all_went_in) {
  RowDatabase *database = batch->writer->database;
  WrittenTable *table = batch->table;
  CopyInsert insert = {table, aborts, batch->count == 1, row_is_set(table, batch->rows->index)};
  insert.reads_columns = !insert.has_one_row && !database->schema->is_utf16 &&
                         table->table->column_count <= FEED_MOST_VALUES;
  CopyFeed feed = {{.feed = {copy_feed_next, .values = table->copy}, .values = table->copy}, batch};
  const char **text = &table->insert_texts[4 * aborts + 2 * insert.has_one_row + insert.uses_set];
  sqlite3_stmt *stmt;
  int rc = query_open(database, text, write_copy_insert, &insert, &feed.rows, &stmt);
  while (statement_next(database->connection, stmt, &rc)) {
    if (!batch->is_trial) rc = read_stored_values(batch, &insert, stmt);
  }
  *all_went_in = sqlite3_changes(database->connection->db) == batch->count;
  return statement_close(stmt, rc == SQLITE_OK ? feed.rc : rc);
}

/* If so, its INSERT is one of DEFAULT VALUES, which takes no ON CONFLICT. */
static bool table_has_only_defaults(const WrittenTable *table) {
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_is_inserted(column, false)) return false;
  }
  return true;
}

int insert_batch(const InsertBatch *batch) {
  RowWriter *writer = batch->writer;
  const Table *table = batch->table->table;
  bool all_went_in = false;
  if (table->has_triggers && !table_has_only_defaults(batch->table)) {
    copy_map_publish(writer->connection, writer->map); /* the triggers may call copy_of */
    TRY(run_copy_insert(batch, false, &all_went_in));
  }
  if (!all_went_in) TRY(run_copy_insert(batch, true, &all_went_in));
  if (all_went_in) return SQLITE_OK;
  return fail(writer->connection, "a trigger kept a copy out of %s with RAISE(IGNORE)",
              table->name);
}
