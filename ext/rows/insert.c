/*
** A table's own ON CONFLICT clause must never replace or drop a row. OR ABORT sees to that, but it
** would also override the OR IGNORE of statements in the table's triggers. So a table that has
** triggers is written with ON CONFLICT DO NOTHING, and only a row that did not go in is tried with
** OR ABORT, to hear why.
*/
#include "rows/insert.h"

#include "base/atomic.h"
#include "rows/collision.h"
#include "rows/fresh.h"
#include "rows/key_map.h"
#include "rows/labels.h"
#include "rows/query.h"
#include "rows/remap.h"
#include "rows/rules.h"

/* Nothing says that a counter changes an index's expression at all, so it gives up at this. */
enum { MOST_BLIND_ATTEMPTS = 1000 };

typedef struct Inserter {
  RowJob *job;
  const char *target;
  CopyMap *map;
  Table *table;
  IndexList run;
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

static int read_stored_values(Table *table, int row, bool set_root, sqlite3_stmt *stmt) {
  int result = 0;
  for (const TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (!column_is_returned(table, column, set_root)) continue;
    Value *made = made_value(table, row, column);
    TRY(value_view_column(stmt, result++, made));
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
  while (statement_next(job->connection, stmt, &rc))
    rc = read_stored_values(table, run->at[0], set_root, stmt);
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
  if (complete) return record_run(inserter);
  return fail(inserter->job->connection, "a trigger kept a copy out of %s with RAISE(IGNORE)",
              table->name);
}

static bool table_has_affix(const Table *table) {
  for (int i = 0; i < table->column_count; i++) {
    if (rule_is_affix(table->columns[i].rule)) return true;
  }
  return false;
}

/* Gives the next counter to the prefixed and suffixed columns that UNIQUE may depend on. */
static int count_past_collision(Inserter *inserter, const UniqueIndex *unique, int attempt,
                                bool *counted) {
  Table *table = inserter->table;
  int row = inserter->run.at[0];
  bool opaque = collision_is_opaque(unique);
  *counted = false;
  if (opaque && attempt > MOST_BLIND_ATTEMPTS) return SQLITE_OK;
  for (const TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (!rule_is_affix(column->rule) || column_is_set(inserter->job, table, row, column)) continue;
    if (value_is_null(original_value(table, row, column))) continue;
    if (!opaque && column_position(&unique->columns, column) < 0) continue;
    TRY(fresh_affix(table, row, column, attempt));
    *counted = true;
  }
  return SQLITE_OK;
}

/*
** Only SQLite can say what collides, given collations, expressions and partial indexes, so we try
** the row. Each attempt is atomic, lest the triggers of one that fails leave anything behind.
*/
static int insert_counting(Inserter *inserter) {
  RowJob *job = inserter->job;
  const Table *table = inserter->table;
  for (int attempt = 2;; attempt++) {
    int rc = table->has_triggers
                 ? atomic_run(job->statements, inserter->target, attempt_run, inserter)
                 : attempt_run(inserter);
    const UniqueIndex *unique = collision_key(job, table, rc);
    bool counted = false;
    if (unique) TRY(count_past_collision(inserter, unique, attempt, &counted));
    if (!counted) return rc;
    error_clear(job->connection);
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
  if (rc == SQLITE_OK) rc = statement_step(job->connection, stmt, NULL);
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
