#include "pool/history/log.h"

#include "pool/schema/table_check.h"
#include "pool/store/storage_format.h"

#define CHANGES_TABLE "\"%w\".copyext_changes"
#define STEPS_TABLE "\"%w\".copyext_steps"

/* The start of a query for Steps, with LOG_NEXT_STEP as ?1. It names the schema twice. */
#define SELECT_STEP                                                                                \
  "SELECT step, first_change, coalesce((SELECT first_change FROM " STEPS_TABLE                     \
  " WHERE step > s.step ORDER BY step), ?1), label, undone FROM " STEPS_TABLE " AS s"
enum { STEP_NUMBER, STEP_FIRST, STEP_END, STEP_LABEL, STEP_UNDONE };

int log_detect(Store *store) {
  return catalog_has_plain_table(store->connection, store->schema, "copyext_history",
                                 &store->has_history);
}

int log_turn_on(Store *store) {
  static const char *const statements[] = {
#include "history_sql.inc"
  };
  store->catalog_is_stale = true;
  for (int i = 0; i < COUNT_OF(statements); i++)
    TRY(statement_execute(store->connection, statements[i], store->schema));
  return storage_format_raise(store, STORAGE_FORMAT_2);
}

int log_turn_off(Store *store) {
  store->catalog_is_stale = true;
  TRY(statement_execute(store->connection, "DELETE FROM " CHANGES_TABLE, store->schema));
  return statement_execute(store->connection, "DROP VIEW \"%w\".copyext_history", store->schema);
}

/* Runs FORMAT, which names the schema up to four times. */
static int log_run(Store *store, const char *format, const Ints *parameters, Ints *row) {
  const char *schema = store->schema;
  return statement_run(store->statements, SQL(format, schema, schema, schema, schema), parameters,
                       row);
}

static int log_open(Store *store, const char *format, sqlite3_stmt **stmt) {
  const char *schema = store->schema;
  return statement_open(store->statements, SQL(format, schema, schema, schema, schema), stmt);
}

/* The row of the next step has its number for a ref, and its label for data. */
int log_end_step(Store *store, const Value *label, i64 *next_number) {
  Ints next;
  TRY(log_run(store,
              "SELECT coalesce((SELECT ref FROM " CHANGES_TABLE " WHERE id = ?1),"
              " (SELECT max(step) + 1 FROM " STEPS_TABLE "), 1)",
              INTS(LOG_NEXT_STEP), &next));
  *next_number = next.at[0];
  sqlite3_stmt *stmt;
  TRY(log_open(store,
               "INSERT INTO " CHANGES_TABLE " VALUES(?1, ?2, 0, CAST(coalesce(?3, '') AS TEXT))"
               " ON CONFLICT DO UPDATE SET data = excluded.data WHERE ?3 NOTNULL",
               &stmt));
  static_assert(ENTRY_NEXT_STEP == 0, "the INSERT spells it out");
  sqlite3_bind_int64(stmt, 1, LOG_NEXT_STEP);
  sqlite3_bind_int64(stmt, 2, *next_number);
  int rc = label ? value_bind(stmt, 3, label) : SQLITE_OK;
  return statement_close(stmt, rc == SQLITE_OK ? statement_finish(store->connection, stmt) : rc);
}

/*
** Drops the steps from FIRST to LAST, which are all UNDONE or all done. An object that one of them
** has taken out of its slot can then never come back.
*/
static int drop_steps(Store *store, const Step *first, const Step *last, bool undone) {
  sqlite3_stmt *stmt;
  TRY(log_open(store, "SELECT ref FROM " CHANGES_TABLE " WHERE id >= ?1 AND id < ?2 AND kind = ?3",
               &stmt));
  sqlite3_bind_int64(stmt, 1, first->first);
  sqlite3_bind_int64(stmt, 2, last->end);
  int rc = sqlite3_bind_int(stmt, 3, undone ? ENTRY_ADD : ENTRY_REMOVE);
  while (statement_next(store->connection, stmt, &rc))
    rc = restore_free_slot(store, sqlite3_column_int64(stmt, 0));
  TRY(statement_close(stmt, rc));
  TRY(log_run(store, "DELETE FROM " CHANGES_TABLE " WHERE id >= ?1 AND id < ?2",
              INTS(first->first, last->end), NULL));
  return log_run(store, "DELETE FROM " STEPS_TABLE " WHERE step BETWEEN ?1 AND ?2",
                 INTS(first->number, last->number), NULL);
}

static Step step_of_row(sqlite3_stmt *row) {
  return (Step){sqlite3_column_int64(row, STEP_NUMBER), sqlite3_column_int64(row, STEP_FIRST),
                sqlite3_column_int64(row, STEP_END)};
}

/* As log_find_step, but passes over the SKIPPED steps that are nearer. LABEL may be NULL. */
static int find_step(Store *store, bool undone, i64 skipped, Step *step, Value *label) {
  sqlite3_stmt *stmt;
  *step = (Step){0};
  TRY(log_open(store,
               undone ? SELECT_STEP " WHERE undone = 1 ORDER BY step LIMIT 1 OFFSET +?2"
                      : SELECT_STEP " WHERE undone = 0 ORDER BY step DESC LIMIT 1 OFFSET +?2",
               &stmt));
  sqlite3_bind_int64(stmt, 1, LOG_NEXT_STEP);
  int rc = sqlite3_bind_int64(stmt, 2, skipped);
  if (statement_next(store->connection, stmt, &rc)) {
    *step = step_of_row(stmt);
    if (label) rc = value_view_column(stmt, STEP_LABEL, label);
    if (label && rc == SQLITE_OK) rc = value_keep(label);
  }
  return statement_close(stmt, rc);
}

int log_find_step(Store *store, bool undone, Step *step, Value *label) {
  return find_step(store, undone, 0, step, label);
}

/* Drops the steps that are UNDONE, or those that are done, but for the KEEP that are nearest. */
static int keep_nearest_steps(Store *store, bool undone, i64 keep) {
  static const Step before_all = {INT64_MIN, INT64_MIN};
  static const Step after_all = {INT64_MAX, .end = LOG_NEXT_STEP};
  Step step;
  TRY(find_step(store, undone, keep, &step, NULL));
  if (!step.number) return SQLITE_OK;
  return undone ? drop_steps(store, &step, &after_all, true)
                : drop_steps(store, &before_all, &step, false);
}

int log_forget(Store *store, i64 keep, i64 *dropped) {
  enum { ALL, UNDONE };
  Ints count;
  TRY(log_run(store, "SELECT count(*), sum(undone = 1) FROM " STEPS_TABLE, NULL, &count));
  *dropped = count.at[ALL] > keep ? count.at[ALL] - keep : 0;
  TRY(keep_nearest_steps(store, false, keep > count.at[UNDONE] ? keep - count.at[UNDONE] : 0));
  TRY(keep_nearest_steps(store, true, keep));
  return keep > 0 ? SQLITE_OK : log_run(store, "DELETE FROM " STEPS_TABLE, NULL, NULL);
}

/* Opens the next step. Its first entry has just been given the id APPENDED. */
static int open_next_step(Store *store, i64 appended) {
  TRY(keep_nearest_steps(store, true, 0));
  Ints first;
  TRY(log_run(store, "SELECT coalesce(max(id), 0) + 1 FROM " CHANGES_TABLE " WHERE id < ?1",
              INTS(LOG_NEXT_STEP), &first));
  TRY(log_run(store,
              "INSERT OR IGNORE INTO " STEPS_TABLE
              " SELECT CAST(ref AS INTEGER), data, ?2, 0 FROM " CHANGES_TABLE " WHERE id = ?1",
              INTS(LOG_NEXT_STEP, first.at[0]), NULL));
  TRY(log_run(store, "DELETE FROM " CHANGES_TABLE " WHERE id = ?1", INTS(LOG_NEXT_STEP), NULL));
  return log_run(store, "UPDATE OR IGNORE " CHANGES_TABLE " SET id = ?2 WHERE id = ?1",
                 INTS(appended, first.at[0]), NULL);
}

/* Runs FORMAT with NUMBER as ?1, ENTRY's kind as ?2 and its packed data as ?3. */
static int write_entry(Store *store, const char *format, i64 number, const Entry *entry) {
  Packer packer;
  Value data;
  sqlite3_stmt *stmt = NULL;
  packer_init(&packer);
  entry_pack(entry, &packer);
  int rc = packer_result(&packer, &data);
  if (rc == SQLITE_OK) rc = log_open(store, format, &stmt);
  if (rc == SQLITE_OK) {
    sqlite3_bind_int64(stmt, 1, number);
    sqlite3_bind_int(stmt, 2, (int)entry->kind);
    rc = value_bind(stmt, 3, &data);
  }
  if (rc == SQLITE_OK) rc = statement_finish(store->connection, stmt);
  statement_close(stmt, rc);
  packer_clear(&packer);
  return rc;
}

int log_append(Store *store, const Entry *entry) {
  assert(store->write_depth > 0 && log_is_on(store));
  TRY(write_entry(store, "INSERT INTO " CHANGES_TABLE " VALUES(NULL, ?1, ?2, ?3)", entry->ref,
                  entry));
  i64 id = sqlite3_last_insert_rowid(store->connection->db);
  return id > LOG_NEXT_STEP ? open_next_step(store, id) : SQLITE_OK;
}

int log_replace(Store *store, i64 id, const Entry *entry) {
  return write_entry(store, "UPDATE " CHANGES_TABLE " SET data = ?3 WHERE id = ?1", id, entry);
}

int log_mark_step(Store *store, const Step *step, bool undone) {
  return log_run(store, "UPDATE " STEPS_TABLE " SET undone = ?2 WHERE step = ?1",
                 INTS(step->number, undone), NULL);
}

static int visit_entry(Store *store, sqlite3_stmt *row, EntryVisitor *visitor, void *context) {
  enum { ID, REF, KIND, DATA };
  Entry entry = {(EntryKind)sqlite3_column_int(row, KIND), sqlite3_column_int64(row, REF)};
  Value data;
  int rc = value_view_column(row, DATA, &data);
  if (rc == SQLITE_OK) rc = entry_unpack(store, &data, &entry);
  if (rc == SQLITE_OK) rc = visitor(context, sqlite3_column_int64(row, ID), &entry);
  entry_clear(&entry);
  return rc;
}

#define SELECT_ENTRIES                                                                             \
  "SELECT id, ref, kind, data FROM " CHANGES_TABLE " WHERE id >= +?1 AND id < +?2 ORDER BY id"

int log_visit(Store *store, const Step *step, bool backwards, EntryVisitor *visitor,
              void *context) {
  sqlite3_stmt *stmt;
  TRY(log_open(store, backwards ? SELECT_ENTRIES " DESC" : SELECT_ENTRIES, &stmt));
  sqlite3_bind_int64(stmt, 1, step->first);
  int rc = sqlite3_bind_int64(stmt, 2, step->end);
  while (statement_next(store->connection, stmt, &rc))
    rc = visit_entry(store, stmt, visitor, context);
  return statement_close(stmt, rc);
}

int log_count(Store *store, i64 *entries, i64 *next_number) {
  Ints row;
  TRY(log_run(store,
              "SELECT sum(id <> ?1), max(iif(id = ?1 AND typeof(data) = 'text', ref, 0)) "
              "FROM " CHANGES_TABLE,
              INTS(LOG_NEXT_STEP), &row));
  *entries = row.at[0];
  *next_number = row.at[1];
  return SQLITE_OK;
}

int log_visit_steps(Store *store, StepVisitor *visitor, void *context) {
  sqlite3_stmt *stmt;
  TRY(log_open(store, SELECT_STEP " ORDER BY step", &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, LOG_NEXT_STEP);
  while (statement_next(store->connection, stmt, &rc)) {
    Step step = step_of_row(stmt);
    Value label;
    rc = value_view_column(stmt, STEP_LABEL, &label);
    if (rc == SQLITE_OK)
      rc = visitor(context, &step, &label, sqlite3_column_int(stmt, STEP_UNDONE));
  }
  return statement_close(stmt, rc);
}
