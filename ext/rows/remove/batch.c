#include "rows/remove/batch.h"

typedef struct BatchText {
  const RowBatch *batch;
  const char *verb;        /* what comes before the table */
  const char *assignments; /* or NULL */
  bool is_for_one_row;
} BatchText;

/* The collations stand on the right of IN, since on its left they would hide the index. */
static void write_rows_of_batch(sqlite3_str *sql, const Table *table) {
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
  const BatchText *text = owner;
  const Table *table = text->batch->table;
  query_table(sql, text->verb, schema, table, "c");
  if (text->assignments) sqlite3_str_appendf(sql, " SET %s", text->assignments);
  sqlite3_str_appendall(sql, " WHERE ");
  if (text->is_for_one_row) {
    query_is_fed(sql, &table->identity, "c");
  } else {
    write_rows_of_batch(sql, table);
  }
}

/*
** The feed's column `b` is the rowid, which saves a call for each row. SQLite may work out an IN
** list twice, so the feed starts again at its end.
*/
static bool batch_feed_next(Feed *self) {
  RowFeed *feed = CONTAINER_OF(self, RowFeed, feed);
  if (!row_feed_next(self)) {
    feed->at = 0;
    return false;
  }
  self->cells[1] = tuples_value(feed->tuples, feed->current, 0).integer;
  return true;
}

/* Adds to *TOTAL the number that a SELECT gives, or else the number of rows that were changed. */
static int run_batch_statement(const BatchText *text, const char **kept_text, int first,
                               int *total) {
  const RowBatch *batch = text->batch;
  Connection *connection = batch->database->connection;
  RowFeed feed = {.feed = {batch_feed_next},
                  .tuples = batch->identities,
                  .indexes = batch->indexes,
                  .at = first,
                  .end = batch->count};
  if (text->is_for_one_row) row_feed_next(&feed.feed);
  sqlite3_stmt *stmt;
  int rc = query_open(batch->database, kept_text, write_batch_statement, text, &feed, &stmt);
  if (rc == SQLITE_OK && sqlite3_stmt_readonly(stmt)) {
    rc = statement_step(connection, stmt, NULL);
    *total += sqlite3_column_int(stmt, 0);
  } else if (rc == SQLITE_OK) {
    rc = statement_finish(connection, stmt);
    *total += sqlite3_changes(connection->db);
  }
  return statement_close(stmt, rc);
}

/* For an IN list, SQLite seeks only by the key's columns that have the affinity of its first. */
static bool list_seeks_whole_key(const ColumnSet *key) {
  for (int i = 1; i < key->count; i++) {
    if (key->at[i]->affinity != key->at[0]->affinity) return false;
  }
  return true;
}

static int run_batch(BatchText text, const char *texts[2], int *total) {
  const RowBatch *batch = text.batch;
  text.is_for_one_row = batch->count == 1 ||
                        !(batch->is_indivisible || list_seeks_whole_key(&batch->table->identity));
  *total = 0;
  for (int first = 0; first < (text.is_for_one_row ? batch->count : 1); first++)
    TRY(run_batch_statement(&text, &texts[text.is_for_one_row], first, total));
  return SQLITE_OK;
}

int batch_delete(const RowBatch *batch, const char *texts[2]) {
  int deleted = 0, kept = 0;
  TRY(run_batch((BatchText){batch, "DELETE FROM "}, texts, &deleted));
  if (deleted == batch->count || !batch->table->has_triggers) return SQLITE_OK;
  /* A trigger or a CASCADE may just have been first. */
  TRY(run_batch((BatchText){batch, "SELECT count(*) FROM "}, (const char *[2]){0}, &kept));
  if (kept == 0) return SQLITE_OK;
  return fail_with(batch->database->connection, SQLITE_CONSTRAINT,
                   "a trigger on %s kept %d row%s from being removed", batch->table->name, kept,
                   rows_plural(kept));
}

int batch_update(const RowBatch *batch, const char *assignments) {
  int updated;
  return run_batch((BatchText){batch, "UPDATE OR ABORT ", assignments}, (const char *[2]){0},
                   &updated);
}
