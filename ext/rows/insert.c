/*
** A table's own ON CONFLICT clause must never replace or drop a row. OR ABORT sees to that, but it
** would also override the OR IGNORE of statements in the table's triggers. So a table that has
** triggers is written with ON CONFLICT DO NOTHING, and only a row that did not go in is tried with
** OR ABORT, to hear why.
*/
#include "rows/insert.h"

#include "base/atomic.h"
#include "base/suffix.h"
#include "rows/collision.h"
#include "rows/fresh.h"
#include "rows/key_map.h"
#include "rows/labels.h"
#include "rows/query.h"
#include "rows/remap.h"
#include "rows/rules.h"

typedef struct Inserter {
  RowJob *job;
  const char *target;
  CopyMap *map;
  Table *table;
  IndexList run;
  bool is_trial; /* the run will be undone, so nothing is to be kept of it */
} Inserter;

/* The shape of an INSERT is these flags, each '0' or '1', and then the schema's name. */
enum { SHAPE_ABORTS, SHAPE_ONE_ROW, SHAPE_SET_ROOT, SHAPE_FLAGS };

static bool column_is_inserted(const TableColumn *column, bool set_root) {
  if (set_root && column->set.type != VALUE_ABSENT) return true;
  return !column->generated && column->rule != COLUMN_DEFAULT;
}

static bool column_is_returned(const Table *table, const TableColumn *column, bool set_root) {
  return (table->read_back || set_root) && column_is_needed(column) && column->slot >= 0;
}

static void write_copy_insert(sqlite3_str *sql, const void *owner, const char *shape) {
  const Table *table = owner;
  bool aborts = shape[SHAPE_ABORTS] == '1', one_row = shape[SHAPE_ONE_ROW] == '1';
  bool set_root = shape[SHAPE_SET_ROOT] == '1';
  sqlite3_str_appendf(sql, "INSERT %sINTO \"%w\".\"%w\"", aborts ? "OR ABORT " : "",
                      shape + SHAPE_FLAGS, table->name);
  int inserted = 0;
  for (int i = 0; i < table->column_count; i++) {
    if (!column_is_inserted(&table->columns[i], set_root)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", inserted++ ? ", " : "(", table->columns[i].name);
  }
  const char *before = one_row ? ") VALUES (" : ") SELECT ";
  for (int i = 0; i < table->column_count; i++) {
    if (!column_is_inserted(&table->columns[i], set_root)) continue;
    sqlite3_str_appendf(sql, "%scopyext_call(?2, %d)", before, i);
    before = ", ";
  }
  if (inserted == 0) {
    sqlite3_str_appendall(sql, " DEFAULT VALUES");
  } else {
    sqlite3_str_appendall(sql, one_row ? ")" : " FROM copyext_feed(?1)");
  }
  if (!aborts) sqlite3_str_appendall(sql, " ON CONFLICT DO NOTHING");
  before = " RETURNING ";
  for (int i = 0; i < table->column_count; i++) {
    if (!column_is_returned(table, &table->columns[i], set_root)) continue;
    sqlite3_str_appendf(sql, "%s\"%w\"", before, table->columns[i].name);
    before = ", ";
  }
}

static bool is_set_root(const RowJob *job, const Table *table, int row) {
  return job->root_is_set && table == job->root && row == 0;
}

static int read_stored_values(RowJob *job, Table *table, int row, bool set_root,
                              sqlite3_stmt *stmt) {
  int result = 0;
  for (const TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (!column_is_returned(table, column, set_root)) continue;
    Value *made = made_value(table, row, column);
    TRY(query_view(job, stmt, result++, 1, made));
    TRY(tuples_keep(&table->rows, made));
    /* In RETURNING, SQLite 3.40 gives numbers the affinity of the table's first column. */
    i64 whole;
    if (made->type == SQLITE_TEXT || !value_whole_number(made, &whole)) continue;
    if (column->affinity == PREFERS_NUMBER) *made = value_integer(whole);
    if (column->affinity == PREFERS_REAL)
      *made = (Value){.type = SQLITE_FLOAT, .real = (double)whole};
  }
  return SQLITE_OK;
}

/* Runs one INSERT of the current run. *COMPLETE says whether every row went in. */
static int run_copy_insert(Inserter *inserter, bool aborts, bool *complete) {
  RowJob *job = inserter->job;
  Table *table = inserter->table;
  const IndexList *run = &inserter->run;
  bool set_root = is_set_root(job, table, run->at[0]);
  RowFeed feed = {.copies = table, .indexes = run->at, .end = run->count, .current = run->at[0]};
  char *shape = sqlite3_mprintf("%d%d%d%s", aborts, run->count == 1, set_root, job->schema);
  if (!shape) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = query_open(job, write_copy_insert, table, shape, &feed, &stmt);
  sqlite3_free(shape);
  while (statement_next(job->connection, stmt, &rc)) {
    if (!inserter->is_trial) rc = read_stored_values(job, table, run->at[0], set_root, stmt);
  }
  *complete = sqlite3_changes(job->connection->db) == run->count;
  return statement_close(stmt, rc);
}

static int record_run(Inserter *inserter) {
  for (int i = 0; i < inserter->run.count; i++)
    TRY(key_map_record(inserter->map, inserter->table, inserter->run.at[i]));
  return SQLITE_OK;
}

static int attempt_run(void *argument) {
  Inserter *inserter = argument;
  Table *table = inserter->table;
  bool complete = false, any_inserted = false;
  for (int i = 0; i < table->column_count; i++)
    any_inserted |= column_is_inserted(&table->columns[i], false);
  if (table->has_triggers && any_inserted) { /* DEFAULT VALUES takes no ON CONFLICT */
    TRY(record_run(inserter));
    copy_map_publish(inserter->job->connection, inserter->map);
    TRY(run_copy_insert(inserter, false, &complete));
  }
  if (!complete) TRY(run_copy_insert(inserter, true, &complete));
  if (complete) return inserter->is_trial ? SQLITE_DONE : record_run(inserter);
  return fail(inserter->job->connection, "a trigger kept a copy out of %s with RAISE(IGNORE)",
              table->name);
}

static bool table_has_affix(const Table *table) {
  for (int i = 0; i < table->column_count; i++) {
    if (rule_is_affix(table->columns[i].rule)) return true;
  }
  return false;
}

/* Whether COLUMN of the row has a prefix or a suffix, and UNIQUE may depend on it. */
static bool column_takes_counter(const Inserter *inserter, const UniqueIndex *unique,
                                 const TableColumn *column) {
  const Table *table = inserter->table;
  int row = inserter->run.at[0];
  if (!rule_is_affix(column->rule) || column_is_set(inserter->job, table, row, column))
    return false;
  if (value_is_null(original_value(table, row, column))) return false;
  return unique && (collision_is_opaque(unique) || column_position(&unique->columns, column) >= 0);
}

/* Whether a collision in A and one in B, either of which may be NULL, call for the same counters.
 */
static bool same_columns_take_counter(const Inserter *inserter, const UniqueIndex *a,
                                      const UniqueIndex *b) {
  for (int i = 0; i < inserter->table->column_count; i++) {
    const TableColumn *column = &inserter->table->columns[i];
    if (column_takes_counter(inserter, a, column) != column_takes_counter(inserter, b, column))
      return false;
  }
  return true;
}

static int apply_counter(Inserter *inserter, const UniqueIndex *unique, i64 counter) {
  for (int i = 0; i < inserter->table->column_count; i++) {
    const TableColumn *column = &inserter->table->columns[i];
    if (column_takes_counter(inserter, unique, column))
      TRY(fresh_affix(inserter->table, inserter->run.at[0], column, counter));
  }
  return SQLITE_OK;
}

/* A trigger's ROLLBACK fails as a constraint does, but nothing may be written after it. */
static bool may_try_again(const RowJob *job, int rc) {
  return (rc & 0xff) == SQLITE_CONSTRAINT &&
         sqlite3_txn_state(job->connection->db, job->schema) == SQLITE_TXN_WRITE;
}

typedef struct CounterTrial {
  Inserter *inserter;
  const UniqueIndex *unique;
  i64 last_tried;
} CounterTrial;

static int counter_is_taken(void *argument, i64 counter, bool *taken) {
  const CounterTrial *trial = argument;
  Inserter *inserter = trial->inserter;
  RowJob *job = inserter->job;
  *taken = counter <= trial->last_tried;
  if (*taken) return SQLITE_OK;
  TRY(apply_counter(inserter, trial->unique, counter));
  inserter->is_trial = true;
  int rc = atomic_run(job->statements, inserter->target, attempt_run, inserter);
  inserter->is_trial = false;
  if (rc != SQLITE_DONE && !may_try_again(job, rc)) return rc;
  *taken =
      same_columns_take_counter(inserter, trial->unique, collision_key(job, inserter->table, rc));
  error_clear(job->connection);
  return SQLITE_OK;
}

static int journal_is_on(RowJob *job, bool *on) {
  sqlite3_stmt *stmt;
  Value mode = {0};
  TRY(statement_open(job->statements, SQL("PRAGMA \"%w\".journal_mode", job->schema), &stmt));
  int rc = SQLITE_OK;
  if (statement_next(job->connection, stmt, &rc)) rc = value_view_column(stmt, 0, &mode);
  *on = mode.type == SQLITE_TEXT && strcmp(mode.bytes, "off") != 0;
  return statement_close(stmt, rc);
}

static int insert_counting(Inserter *inserter) {
  enum { MOST_ATTEMPTS = 100000 };
  RowJob *job = inserter->job;
  const Table *table = inserter->table;
  bool searches = false, is_last = false;
  i64 counter = 1;
  for (int attempt = 1;; attempt++) {
    int rc = table->has_triggers
                 ? atomic_run(job->statements, inserter->target, attempt_run, inserter)
                 : attempt_run(inserter);
    if (is_last || attempt == MOST_ATTEMPTS || !may_try_again(job, rc)) return rc;
    CounterTrial trial = {inserter, collision_key(job, table, rc), counter++};
    if (same_columns_take_counter(inserter, trial.unique, NULL)) return rc;
    error_clear(job->connection);
    if (attempt == COUNTERS_TRIED_IN_TURN) TRY(journal_is_on(job, &searches));
    if (searches) TRY(suffix_find_counter(counter_is_taken, &trial, &counter));
    is_last = counter <= trial.last_tried;
    TRY(apply_counter(inserter, trial.unique, counter));
  }
}

/* Takes from ROWS as many as one statement can write, and writes them. */
static int insert_run(Inserter *inserter, const TableRow *rows, int count) {
  RowJob *job = inserter->job;
  Table *table = inserter->table = rows->table;
  bool counts = table_has_affix(table);
  bool singly =
      counts || table->has_triggers || table->read_back || is_set_root(job, table, rows->index);
  inserter->run.count = 0;
  TRY(fresh_skip_taken(job, table));
  for (int i = 0; i < count && rows[i].table == table; i++) {
    if (i > 0 && (singly || is_set_root(job, table, rows[i].index))) break;
    TRY(remap_row(job, table, rows[i].index));
    TRY(index_list_add(&inserter->run, rows[i].index));
  }
  return collision_explain(job, table, counts ? insert_counting(inserter) : attempt_run(inserter));
}

/* UPDATE has no DO NOTHING. It needs OR ABORT only if it can meet a UNIQUE constraint. */
static bool repointing_may_collide(const TableLink *link) {
  for (const UniqueIndex *unique = link->child->uniques; unique; unique = unique->next) {
    if (collision_is_opaque(unique)) return true;
    for (int i = 0; i < link->width; i++) {
      if (link->waits[i] && column_position(&unique->columns, link->from.at[i]) >= 0) return true;
    }
  }
  return false;
}

static void write_repointing(sqlite3_str *sql, const void *owner, const char *schema) {
  const TableLink *link = owner;
  const Table *table = link->child;
  sqlite3_str_appendf(sql, "UPDATE %s\"%w\".\"%w\"",
                      repointing_may_collide(link) ? "OR ABORT " : "", schema, table->name);
  const char *before = " SET ";
  for (int i = 0; i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!link->waits[i]) continue;
    sqlite3_str_appendf(sql, "%s\"%w\" = copyext_call(?2, %d)", before, column->name,
                        (int)(column - table->columns));
    before = ", ";
  }
  for (int i = 0; i < table->identity.count; i++) {
    const TableColumn *column = table->identity.at[i];
    sqlite3_str_appendf(sql, " %s \"%w\" = copyext_call(?2, %d)", i > 0 ? "AND" : "WHERE",
                        column->name, (int)(column - table->columns));
    if (table->identity.collations)
      sqlite3_str_appendf(sql, " COLLATE \"%w\"", table->identity.collations[i]);
  }
}

static int repoint_row(RowJob *job, const TableLink *link, int row) {
  RowFeed feed = {.copies = link->child, .current = row};
  sqlite3_stmt *stmt;
  remap_waiting(job, link, row);
  int rc = query_open(job, write_repointing, link, job->schema, &feed, &stmt);
  while (statement_next(job->connection, stmt, &rc))
    continue; /* PRAGMA count_changes adds a row */
  if (rc == SQLITE_OK && sqlite3_changes(job->connection->db) != 1) {
    rc = fail(job->connection, "a trigger kept %s from being pointed at its copy",
              label_of_link(job, link));
  }
  return collision_explain(job, link->child, statement_close(stmt, rc));
}

int insert_copies(RowJob *job, const char *target, const TableRow *rows, int count, CopyMap *map) {
  Inserter inserter = {job, target, map};
  int rc = SQLITE_OK;
  for (int done = 0; done < count && rc == SQLITE_OK; done += inserter.run.count)
    rc = insert_run(&inserter, rows + done, count - done);
  for (TableLink *link = job->links; link; link = link->next) {
    for (int i = 0; i < link->to_repoint.count && rc == SQLITE_OK; i++)
      rc = repoint_row(job, link, link->to_repoint.at[i]);
    index_list_clear(&link->to_repoint);
  }
  index_list_clear(&inserter.run);
  return rc == SQLITE_OK ? rules_check_keys(job) : rc;
}

/*
** An INSERT notes the AUTOINCREMENT counters of its table and its triggers as it starts, and adds
** a row to sqlite_sequence for each that had none, although a nested statement may have done so
** by then. So where there are such counters, the enclosing INSERT is aimed at sqlite_sequence.
*/
const char *insert_atomic_target(RowJob *job) {
  const Table *root = job->root;
  return arena_format(&job->arena, "\"%w\".\"%w\"(\"%w\")", job->schema,
                      job->has_sequences ? "sqlite_sequence" : root->name,
                      job->has_sequences ? "rowid" : root->identity.at[0]->name);
}
