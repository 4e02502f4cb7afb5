#include "rows/fresh.h"

#include "base/suffix.h"
#include "rows/labels.h"
#include "rows/rules.h"

static int counter_rank_rows(RowJob *job, Table *table, TableColumn *column) {
  KeyCounter *counter = &column->counter;
  counter->ranks = arena_zeroed(&job->arena, table->rows.count, sizeof *counter->ranks);
  counter->rows = arena_zeroed(&job->arena, table->order.count, sizeof *counter->rows);
  if (!counter->ranks || !counter->rows) return SQLITE_NOMEM;
  for (int i = 0; i < table->order.count; i++) {
    int row = table->order.at[i];
    if (!column_is_set(job, table, row, column)) counter->rows[counter->count++] = row;
  }
  int position = table->identity.count + (int)(column - table->columns);
  TRY(tuples_sort(&table->rows, position, 1, counter->rows, counter->count));
  for (int rank = 0; rank < counter->count; rank++)
    counter->ranks[counter->rows[rank]] = rank;
  return SQLITE_OK;
}

/* The highest number in COLUMN, or that AUTOINCREMENT has ever put there. */
static int counter_read_highest(RowJob *job, const Table *table, const TableColumn *column,
                                i64 *highest) {
  Ints stored, issued = {{0}};
  /* A rowid needs no bound, and with one SQLite 3.40 scans a table that ANALYZE saw when tiny. */
  const char *query =
      column_is_rowid(table, column)
          ? "SELECT max(\"%w\") FROM \"%w\".\"%w\""
          : "SELECT max(\"%w\") FROM \"%w\".\"%w\" WHERE \"%w\" <= 9223372036854775807";
  TRY(statement_run(job->statements,
                    SQL(query, column->name, job->schema, table->name, column->name), NULL,
                    &stored));
  if (job->has_sequences && column_is_rowid(table, column)) {
    TRY(statement_run(job->statements,
                      SQL("SELECT max(seq), count(*) FROM \"%w\".sqlite_sequence WHERE name = %Q",
                          job->schema, table->name),
                      NULL, &issued));
  }
  *highest = issued.at[1] > 0 && issued.at[0] > stored.at[0] ? issued.at[0] : stored.at[0];
  return SQLITE_OK;
}

static int counter_catch_up(RowJob *job, Table *table, TableColumn *column) {
  KeyCounter *counter = &column->counter;
  if (!counter->started) TRY(counter_rank_rows(job, table, column));
  while (counter->waiting < counter->count &&
         made_value(table, counter->rows[counter->waiting], column)->type != VALUE_ABSENT) {
    counter->waiting++;
  }
  i64 highest;
  TRY(counter_read_highest(job, table, column, &highest));
  if (counter->started && highest <= counter->highest) return SQLITE_OK;
  if (counter->waiting == counter->count) return SQLITE_OK;
  if (highest > INT64_MAX - (counter->count - counter->waiting)) {
    return fail(
        job->connection,
        "%s has no next integer after %lld; give it a value in \"set\" or a rule in \"columns\"",
        label_of_column(job, table, column), highest);
  }
  counter->started = true;
  counter->highest = highest;
  counter->base = highest + 1 - counter->waiting;
  return SQLITE_OK;
}

int fresh_skip_taken(RowJob *job, Table *table) {
  /* Only these are sure to have an index that finds their highest value. */
  const ColumnSet *keys[] = {&table->identity, &table->key};
  for (int i = 0; i < (table->identity.at[0] == table->key.at[0] ? 1 : 2); i++) {
    if (keys[i]->at[0]->counter.started) TRY(counter_catch_up(job, table, keys[i]->at[0]));
  }
  return SQLITE_OK;
}

static int fresh_integer(RowJob *job, Table *table, int row, TableColumn *column) {
  KeyCounter *counter = &column->counter;
  if (!counter->started) TRY(counter_catch_up(job, table, column));
  i64 integer = counter->base + counter->ranks[row];
  if (integer > counter->highest) counter->highest = integer;
  *made_value(table, row, column) = value_integer(integer);
  return SQLITE_OK;
}

enum { UUID_DIGITS = 32, UUID_DASHES = 4 };

static bool uuid_has_dash_before(int byte) {
  return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool fresh_is_uuid_text(const Value *value) {
  if (value->type != SQLITE_TEXT) return false;
  bool dashes = value->size == UUID_DIGITS + UUID_DASHES;
  if (!dashes && value->size != UUID_DIGITS) return false;
  const char *at = value->bytes;
  for (int i = 0; i < UUID_DIGITS / 2; i++, at += 2) {
    if (dashes && uuid_has_dash_before(i) && *at++ != '-') return false;
    if (strspn(at, "0123456789abcdefABCDEF") < 2) return false;
  }
  return true;
}

/*
** A random (version 4) UUID, spelt as the original is. An application that stores its UUIDs with no
** dashes, in capitals or as BLOBs looks them up that way, and would not find another spelling.
*/
static int fresh_uuid(Table *table, int row, const TableColumn *column) {
  unsigned char bytes[UUID_DIGITS / 2];
  char text[UUID_DIGITS + UUID_DASHES + 1];
  sqlite3_randomness(sizeof bytes, bytes);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const Value *original = original_value(table, row, column);
  Value *made = made_value(table, row, column);
  if (value_is_null(original) ? column->declared_blob : original->type == SQLITE_BLOB) {
    *made = (Value){.type = SQLITE_BLOB, .size = sizeof bytes, .bytes = (const char *)bytes};
  } else {
    bool imitates = fresh_is_uuid_text(original);
    bool dashes = !imitates || original->size > UUID_DIGITS;
    bool capitals = imitates && strpbrk(original->bytes, "ABCDEF");
    /* An "a" or "b" as the variant, lest a numeric column take bare digits for a number. */
    if (!dashes) bytes[8] |= 0x20;
    char *end = text;
    for (int i = 0; i < COUNT_OF(bytes); i++, end += 2) {
      if (dashes && uuid_has_dash_before(i)) *end++ = '-';
      sqlite3_snprintf(3, end, capitals ? "%02X" : "%02x", bytes[i]);
    }
    *made = value_text(text);
  }
  return tuples_keep(&table->rows, made);
}

int fresh_affix(Table *table, int row, const TableColumn *column, i64 counter) {
  const Value *original = original_value(table, row, column), *affix = &column->argument;
  Value *made = made_value(table, row, column), joined;
  *made = *original;
  if (value_is_null(original)) return SQLITE_OK;
  ValueLabel number;
  Value middle = value_has_bytes(original) ? *original : value_text(value_label(original, &number));
  TRY(column->rule == COLUMN_PREFIX ? suffix_join(affix, &middle, counter, &joined)
                                    : suffix_join(&middle, affix, counter, &joined));
  *made = joined;
  made->type = middle.type;
  int rc = tuples_keep(&table->rows, made);
  value_clear(&joined);
  return rc;
}

int fresh_value(RowJob *job, Table *table, int row, TableColumn *column) {
  Value *made = made_value(table, row, column);
  if (made->type != VALUE_ABSENT) return SQLITE_OK;
  if (column_is_set(job, table, row, column)) {
    *made = column->set;
    return SQLITE_OK;
  }
  if (column->rule == COLUMN_VALUE) *made = column->argument;
  if (column->rule == COLUMN_NEXT) return fresh_integer(job, table, row, column);
  if (column->rule == COLUMN_UUID) return fresh_uuid(table, row, column);
  return rule_is_affix(column->rule) ? fresh_affix(table, row, column, 1) : SQLITE_OK;
}
