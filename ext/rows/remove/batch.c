#include "rows/remove/batch.h"

#include "rows/remove/rowid_runs.h"

enum { SHORTEST_BATCH_RUN = 64 };

/* A statement on some of the rows of a batch. */
typedef struct BatchStatement {
  const RowBatch *batch;
  const char *verb;        /* what comes before the table */
  const char *assignments; /* or NULL */
  BatchTexts *texts;
  BatchForm form;
  int total; /* of the numbers that a SELECT has given, or else of the rows that were changed */
} BatchStatement;

/* The collations stand on the right of IN, since on its left they would hide the index. */
static void write_list_of_rows(sqlite3_str *sql, const Table *table) {
  const ColumnSet *identity = &table->identity;
  for (int i = 0; i < identity->count; i++)
    sqlite3_str_appendf(sql, "%sc.\"%w\"", i > 0 ? ", " : "(", identity->at[i]->name);
  sqlite3_str_appendall(sql, ") IN (SELECT ");
  if (!table->without_rowid) sqlite3_str_appendall(sql, "b");
  for (int i = 0; table->without_rowid && i < identity->count; i++) {
    sqlite3_str_appendf(sql, "%scopyext_call(?2, %d) COLLATE \"%w\"", i > 0 ? ", " : "", i,
                        identity->collations[i]);
  }
  query_from_feed(sql, table, 1);
  sqlite3_str_appendchar(sql, 1, ')');
}

static void write_batch_statement(sqlite3_str *sql, const void *owner, const char *schema) {
  const BatchStatement *statement = owner;
  const Table *table = statement->batch->table;
  query_table(sql, statement->verb, schema, table, "c");
  if (statement->assignments) sqlite3_str_appendf(sql, " SET %s", statement->assignments);
  sqlite3_str_appendall(sql, " WHERE ");
  if (statement->form == FORM_LIST) {
    write_list_of_rows(sql, table);
  } else if (statement->form == FORM_ONE_ROW) {
    query_is_fed(sql, &table->identity, "c");
  } else {
    sqlite3_str_appendf(sql, "c.\"%w\" BETWEEN +?3 AND +?4", table->identity.at[0]->name);
  }
}

/*
** The feed's column `b` is the rowid, which saves a call for each row. SQLite may work out an IN
** list twice, so the feed starts again at its end.
*/
typedef struct BatchFeed {
  RowFeed rows;
  int first;
} BatchFeed;

static bool batch_feed_next(Feed *self) {
  BatchFeed *feed = CONTAINER_OF(self, BatchFeed, rows.feed);
  if (!row_feed_next(self)) {
    feed->rows.at = feed->first;
    return false;
  }
  self->cells[1] = tuples_value(feed->rows.tuples, feed->rows.current, 0).integer;
  return true;
}

static RowidList rowids_of_batch(const RowBatch *batch) {
  return (RowidList){batch->identities, batch->indexes, batch->count};
}

/* Runs STATEMENT in FORM on the batch's rows from FIRST to before END, if there are any. */
static int run_on_rows(BatchStatement *statement, BatchForm form, int first, int end) {
  const RowBatch *batch = statement->batch;
  Connection *connection = batch->database->connection;
  if (first == end) return SQLITE_OK;
  statement->form = end - first == 1 ? FORM_ONE_ROW : form;
  BatchFeed feed = {{.feed = {batch_feed_next},
                     .tuples = batch->identities,
                     .indexes = batch->indexes,
                     .at = first,
                     .end = end},
                    first};
  if (statement->form == FORM_ONE_ROW) row_feed_next(&feed.rows.feed);
  sqlite3_stmt *stmt;
  TRY(query_open(batch->database, &statement->texts->at[statement->form], write_batch_statement,
                 statement, &feed.rows, &stmt));
  if (statement->form == FORM_RUN) {
    sqlite3_bind_int64(stmt, 3, rowid_at(rowids_of_batch(batch), first));
    sqlite3_bind_int64(stmt, 4, rowid_at(rowids_of_batch(batch), end - 1));
  }
  bool is_query = sqlite3_stmt_readonly(stmt);
  int rc = is_query ? statement_step(connection, stmt, NULL) : statement_finish(connection, stmt);
  statement->total += is_query ? sqlite3_column_int(stmt, 0) : sqlite3_changes(connection->db);
  return statement_close(stmt, rc);
}

static int run_on_runs_and_lists(BatchStatement *statement) {
  RowidList rowids = rowids_of_batch(statement->batch);
  int done = 0;
  for (int first = 0, end; first < rowids.count; first = end) {
    end = rowid_run_end(rowids, first);
    if (end - first < SHORTEST_BATCH_RUN) continue;
    TRY(run_on_rows(statement, FORM_LIST, done, first));
    TRY(run_on_rows(statement, FORM_RUN, first, end));
    done = end;
  }
  return run_on_rows(statement, FORM_LIST, done, rowids.count);
}

/* For an IN list, SQLite seeks only by the key's columns that have the affinity of its first. */
static bool list_seeks_whole_key(const ColumnSet *key) {
  for (int i = 1; i < key->count; i++) {
    if (key->at[i]->affinity != key->at[0]->affinity) return false;
  }
  return true;
}

static int run_on_batch(BatchStatement *statement) {
  const RowBatch *batch = statement->batch;
  if (!batch->table->without_rowid &&
      (!batch->is_indivisible || rowid_run_end(rowids_of_batch(batch), 0) == batch->count))
    return run_on_runs_and_lists(statement);
  if (batch->is_indivisible || list_seeks_whole_key(&batch->table->identity))
    return run_on_rows(statement, FORM_LIST, 0, batch->count);
  for (int row = 0; row < batch->count; row++)
    TRY(run_on_rows(statement, FORM_ONE_ROW, row, row + 1));
  return SQLITE_OK;
}

int batch_delete(const RowBatch *batch, BatchTexts *texts) {
  BatchStatement deleted = {batch, "DELETE FROM ", .texts = texts};
  TRY(run_on_batch(&deleted));
  if (deleted.total == batch->count || !batch->table->has_triggers) return SQLITE_OK;
  /* A trigger or a CASCADE may just have been first. */
  BatchTexts query_texts = {0};
  BatchStatement kept = {batch, "SELECT count(*) FROM ", .texts = &query_texts};
  TRY(run_on_batch(&kept));
  if (kept.total == 0) return SQLITE_OK;
  return fail_with(batch->database->connection, SQLITE_CONSTRAINT,
                   "a trigger on %s kept %d row%s from being removed", batch->table->name,
                   kept.total, rows_plural(kept.total));
}

int batch_update(const RowBatch *batch, const char *assignments) {
  BatchTexts texts = {0};
  return run_on_batch(&(BatchStatement){batch, "UPDATE OR ABORT ", assignments, &texts});
}
