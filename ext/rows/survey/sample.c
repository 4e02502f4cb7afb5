#include "rows/survey/sample.h"

enum { SAMPLE_FIRST_ROWS = 30, SAMPLE_MOST_BYTES = 16 << 20, SAMPLE_MOST_SCANNED = 5000000 };

static bool id_means_none(const Value *value) {
  i64 integer;
  if (value_whole_number(value, &integer)) return integer == 0 || integer == -1;
  if (!value_has_bytes(value)) return value_is_null(value);
  for (int i = 0; i < value->size; i++) { /* the nil UUID too */
    if (value->bytes[i] && (value->type == SQLITE_BLOB || !strchr("0-", value->bytes[i])))
      return false;
  }
  return true;
}

bool id_is_integer(const Value *value) {
  i64 integer;
  return value_whole_number(value, &integer);
}

bool id_is_distinctive(const Value *value) {
  if (value->type == SQLITE_BLOB) return value->size >= 8 && value->size <= 64;
  if (value->type == SQLITE_INTEGER) return value->integer > (i64)1 << 36;
  if (value->type != SQLITE_TEXT || value->size < 8 || value->size > 64) return false;
  if (strpbrk(value->bytes, " @/,")) return false;
  bool is_date = sqlite3_strglob("[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*", value->bytes) == 0;
  return !is_date && (value->size >= 16 || sqlite3_strglob("*[a-zA-Z]*", value->bytes) == 0) &&
         (value->size >= 20 || strpbrk(value->bytes, "0123456789"));
}

bool sample_is_all(const Tuples *sample, bool (*test)(const Value *)) {
  for (int i = 0; i < sample->count; i++) {
    if (!test(sampled_value(sample, i))) return false;
  }
  return sample->count > 0;
}

int sample_add(Tuples *sample, const Value *value, const Value *holder) {
  return id_means_none(value) ? SQLITE_OK : tuples_append(sample, (Value[]){*value, *holder});
}

int pass_over_collation(Survey *survey, int rc) {
  if ((rc & 0xff) != SQLITE_ERROR) return rc;
  if (sqlite3_extended_errcode(survey->connection->db) != SQLITE_ERROR_MISSING_COLLSEQ) return rc;
  error_clear(survey->connection);
  return SQLITE_OK;
}

int survey_count_rows(Survey *survey, const Table *table, i64 *count) {
  i64 *known = &surveyed(survey, table)->row_count;
  int rc = SQLITE_OK;
  if (*known < 0) {
    sqlite3_stmt *stmt;
    rc = statement_prepare(survey->connection, &stmt,
                           "SELECT count(*) FROM \"%w\".\"%w\" NOT INDEXED", survey->schema->name,
                           table->name);
    if (statement_next(survey->connection, stmt, &rc)) *known = sqlite3_column_int64(stmt, 0);
    sqlite3_finalize(stmt);
  }
  *count = *known;
  return rc;
}

/* COLLATE BINARY lets this work on a column whose own collation the connection lacks. */
static int sample_prepare(Survey *survey, const IdPlace *place, sqlite3_stmt **stmt) {
  const Table *table = place->table;
  const char *column = place->column->name;
  const char *typed = place->type_column ? place->type_column->name : NULL;
  TRY(statement_prepare(survey->connection, stmt,
                        "SELECT \"%w\", iif(%d, \"%w\", NULL) FROM \"%w\".\"%w\" NOT INDEXED"
                        " WHERE \"%w\" COLLATE BINARY NOT IN (0, '') AND \"%w\" COLLATE BINARY %s",
                        column, table->identity.count == 1, table->identity.at[0]->name,
                        survey->schema->name, table->name, column, typed ? typed : column,
                        typed ? "= ?1" : "NOTNULL"));
  return typed ? value_bind(*stmt, 1, &place->type) : SQLITE_OK;
}

/* Of the first MOST rows that have a value, takes some from the start and then each STRIDE-th. */
static int sample_rows(Survey *survey, const IdPlace *place, int most, i64 stride, Tuples *sample) {
  sqlite3_stmt *stmt;
  i64 bytes = 0;
  int rc = sample_prepare(survey, place, &stmt);
  for (int row = 0; row < most && statement_next(survey->connection, stmt, &rc); row++) {
    if (row >= SAMPLE_ROWS / 4 && row % stride != 0) continue;
    Value value, holder;
    rc = value_view_column(stmt, 0, &value);
    if (rc == SQLITE_OK) rc = value_view_column(stmt, 1, &holder);
    if (rc == SQLITE_OK) rc = sample_add(sample, &value, &holder);
    if (rc == SQLITE_OK && (bytes += value.size) > SAMPLE_MOST_BYTES) break;
  }
  sqlite3_finalize(stmt);
  return rc;
}

int sample_first(Survey *survey, const IdPlace *place, Tuples *sample) {
  return sample_rows(survey, place, SAMPLE_FIRST_ROWS, 1, sample);
}

int sample_spread(Survey *survey, const IdPlace *place, Tuples *sample) {
  i64 rows;
  TRY(survey_count_rows(survey, place->table, &rows));
  if (rows > SAMPLE_MOST_SCANNED) rows = SAMPLE_MOST_SCANNED;
  i64 stride = rows <= SAMPLE_ROWS ? 1 : (rows / SAMPLE_ROWS + 1) | 1;
  return sample_rows(survey, place, SAMPLE_MOST_SCANNED, stride, sample);
}

int sample_distinct(Survey *survey, const Table *table, const TableColumn *column, int most,
                    Tuples *sample) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(survey->connection, &stmt,
                             "SELECT DISTINCT \"%w\" COLLATE BINARY FROM \"%w\".\"%w\" LIMIT %d",
                             column->name, survey->schema->name, table->name, most);
  while (statement_next(survey->connection, stmt, &rc)) {
    Value value;
    rc = value_view_column(stmt, 0, &value);
    if (rc == SQLITE_OK && !value_is_null(&value))
      rc = tuples_append(sample, (Value[]){value, value_null()});
  }
  sqlite3_finalize(stmt);
  return rc;
}

static int look_up_each(Connection *connection, sqlite3_stmt *stmt, const Tuples *sample,
                        Tuples *seen, KnownKey *key) {
  for (int i = 0; i < sample->count && key->missing <= key->checked / 2 + 4; i++) {
    const Value *id = sampled_value(sample, i);
    int earlier;
    bool is_found;
    TRY(tuples_find(seen, id, &earlier));
    if (earlier >= 0) continue;
    TRY(tuples_append(seen, id));
    TRY(value_bind(stmt, 1, id));
    TRY(statement_step(connection, stmt, &is_found));
    sqlite3_reset(stmt);
    key->checked++;
    key->missing += !is_found;
  }
  return SQLITE_OK;
}

int sample_look_up(Survey *survey, Tuples *sample, KnownKey *key) {
  Connection *connection = survey->connection;
  Tuples seen = {.key_width = 1, .width = 1};
  sqlite3_stmt *stmt;
  key->checked = key->missing = 0;
  int rc = statement_prepare(connection, &stmt, "SELECT 1 FROM \"%w\".\"%w\" WHERE \"%w\" = ?1",
                             survey->schema->name, key->parent->name, key->to->name);
  if (rc == SQLITE_OK) rc = look_up_each(connection, stmt, sample, &seen, key);
  sqlite3_finalize(stmt);
  tuples_clear(&seen);
  if (rc != SQLITE_OK) key->checked = key->missing = 1; /* such a table confirms nothing */
  return pass_over_collation(survey, rc);
}
