/*
** Only SQLite can say what collides, given collations, expressions and partial indexes. So we
** insert the row, and after each collision raise the counter of the columns that the index depends
** on.
**
** The first counters are tried in turn, and the first insert that succeeds is the copy. After
** those, suffix_find_counter chooses the next counter by trials, each of which is undone.
*/
#include "rows/write/counter.h"

#include "base/suffix.h"
#include "rows/write/collision.h"
#include "rows/write/new_values.h"

/* The most inserts for one row. It matters with journal_mode = OFF, where no trial is possible. */
enum { MOST_COUNTED_INSERTS = 100000 };

/* Whether COLUMN of the row has a prefix or a suffix, and UNIQUE may depend on it. */
static bool column_takes_counter(const InsertBatch *batch, const UniqueIndex *unique,
                                 const WrittenColumn *column) {
  if (!unique || !column_has_affix(column)) return false;
  if (column_is_set(batch->table, batch->rows->index, column)) return false;
  if (original_in(&batch->writer->original, column).type == SQLITE_NULL) return false;
  return unique_hides_columns(unique) || column_position(&unique->columns, column->column) >= 0;
}

/*
** Whether a collision in A and one in B give a counter to the same columns. NULL gives it to none.
*/
static bool same_columns_take_counter(const InsertBatch *batch, const UniqueIndex *a,
                                      const UniqueIndex *b) {
  const WrittenTable *table = batch->table;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_takes_counter(batch, a, column) != column_takes_counter(batch, b, column))
      return false;
  }
  return true;
}

static int apply_counter(const InsertBatch *batch, const UniqueIndex *unique, i64 counter) {
  WrittenTable *table = batch->table;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_takes_counter(batch, unique, column)) continue;
    Value original = original_in(&batch->writer->original, column);
    Value *made = &table->copy[column->column->number];
    TRY(new_value_affix(batch->writer, column, &original, counter, made));
    TRY(store_value(table, batch->rows->index, column, made));
  }
  return SQLITE_OK;
}

/* A trial that succeeds gives SQLITE_DONE, so that atomic_run undoes it. */
static int counted_insert_work(void *argument) {
  InsertBatch *batch = argument;
  TRY(insert_batch(batch));
  return batch->is_trial ? SQLITE_DONE : SQLITE_OK;
}

/* Leaves nothing behind if it fails, not even what the table's triggers wrote. */
static int try_counted_insert(InsertBatch *batch) {
  const RowWriter *writer = batch->writer;
  if (!batch->is_trial && !batch->table->table->has_triggers) return insert_batch(batch);
  return row_write_atomically(writer->database->schema, batch->table->table, counted_insert_work,
                              batch);
}

/* RAISE(ROLLBACK) in a trigger fails as a constraint does, but nothing may be written after it. */
static bool may_insert_again(const RowWriter *writer, int rc) {
  return (rc & 0xff) == SQLITE_CONSTRAINT &&
         sqlite3_txn_state(writer->connection->db, writer->database->schema->name) ==
             SQLITE_TXN_WRITE;
}

typedef struct CounterTrials {
  InsertBatch batch;
  const UniqueIndex *unique; /* the index that refused the row last */
  i64 last_counter;          /* no counter up to this one is tried again */
} CounterTrials;

/*
** A counter that another constraint refuses counts as free. The real insert then deals with that.
*/
static int trial_counter_is_taken(void *argument, i64 counter, bool *taken) {
  CounterTrials *trials = argument;
  InsertBatch *batch = &trials->batch;
  *taken = counter <= trials->last_counter;
  if (*taken) return SQLITE_OK;
  TRY(apply_counter(batch, trials->unique, counter));
  int rc = try_counted_insert(batch);
  assert(rc != SQLITE_OK);
  if (rc != SQLITE_DONE && !may_insert_again(batch->writer, rc)) return rc;
  *taken = same_columns_take_counter(batch, trials->unique,
                                     collision_index(batch->writer, batch->table, rc));
  error_clear(batch->writer->connection);
  return SQLITE_OK;
}

static int database_can_undo(RowDatabase *database, bool *can_undo) {
  sqlite3_stmt *stmt;
  Value mode = {0};
  TRY(statement_open(database->schema->statements,
                     SQL("PRAGMA \"%w\".journal_mode", database->schema->name), &stmt));
  int rc = SQLITE_OK;
  if (statement_next(database->connection, stmt, &rc)) rc = value_view_column(stmt, 0, &mode);
  *can_undo = mode.type == SQLITE_TEXT && strcmp(mode.bytes, "off") != 0;
  return statement_close(stmt, rc);
}

int insert_with_counter(InsertBatch *batch) {
  assert(batch->count == 1 && !batch->is_trial);
  RowWriter *writer = batch->writer;
  CounterTrials trials = {*batch};
  trials.batch.is_trial = true;
  bool uses_trials = false;
  i64 counter = 1;
  for (int attempt = 1;; attempt++) {
    int rc = try_counted_insert(batch);
    bool none_was_free = counter <= trials.last_counter;
    if (none_was_free || attempt == MOST_COUNTED_INSERTS || !may_insert_again(writer, rc))
      return rc;
    trials.unique = collision_index(writer, batch->table, rc);
    if (same_columns_take_counter(batch, trials.unique, NULL)) return rc;
    error_clear(writer->connection);
    trials.last_counter = counter++;
    if (attempt == COUNTERS_TRIED_IN_TURN) TRY(database_can_undo(writer->database, &uses_trials));
    if (uses_trials) TRY(suffix_find_counter(trial_counter_is_taken, &trials, &counter));
    TRY(apply_counter(batch, trials.unique, counter));
  }
}
