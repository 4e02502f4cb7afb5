#include "rows/write/new_values.h"

#include "base/suffix.h"

bool originals_have_type(const WrittenTable *table, const WrittenColumn *column, int type) {
  const IndexList *rows = rows_to_copy(table);
  for (int i = 0; i < rows->count; i++) {
    if (original_value(table, rows->at[i], column)->type != type) return false;
  }
  return true;
}

/*
** The rule "next" for one column. The rows are ranked by their originals' values, and a copy gets
** `base` plus its rank. So the copies keep the originals' order, whatever order they are written
** in.
*/
typedef struct NextIntegers {
  int *rank_of_row, *row_of_rank;
  int count;         /* of ranks; a row whose value comes from "set" has none */
  int first_waiting; /* every rank below this one has its integer */
  i64 base;
  i64 highest; /* that the column is known to hold, or that has been handed out */
} NextIntegers;

static int rank_rows(RowWriter *writer, const WrittenTable *table, WrittenColumn *column) {
  const IndexList *rows = rows_to_copy(table);
  NextIntegers *next = arena_zeroed(&writer->arena, 1, sizeof *next);
  int *ranks = arena_zeroed(&writer->arena, table->originals->rows.count, sizeof *ranks);
  int *ranked = arena_zeroed(&writer->arena, rows->count, sizeof *ranked);
  if (!next || !ranks || !ranked) return SQLITE_NOMEM;
  *next = (NextIntegers){ranks, ranked};
  for (int i = 0; i < rows->count; i++) {
    if (!column_is_set(table, rows->at[i], column)) ranked[next->count++] = rows->at[i];
  }
  TRY(tuples_sort(&table->originals->tuples, column->position, 1, ranked, next->count));
  for (int rank = 0; rank < next->count; rank++)
    ranks[ranked[rank]] = rank;
  column->integers = next;
  return SQLITE_OK;
}

/* The highest number in COLUMN, or that AUTOINCREMENT has ever put there. */
static int read_highest_integer(RowDatabase *database, const Table *table,
                                const TableColumn *column, i64 *highest) {
  const RowSchema *schema = database->schema;
  Ints stored, issued = {{0}};
  /* The bound keeps text out. A rowid needs none, and with one SQLite 3.40 may scan the table. */
  const char *query =
      column_is_rowid(table, column)
          ? "SELECT max(\"%w\") FROM \"%w\".\"%w\""
          : "SELECT max(\"%w\") FROM \"%w\".\"%w\" WHERE \"%w\" <= 9223372036854775807";
  TRY(statement_run(database->statements,
                    SQL(query, column->name, schema->name, table->name, column->name), NULL,
                    &stored));
  if (schema->has_sequences && column_is_rowid(table, column)) {
    TRY(statement_run(database->statements,
                      SQL("SELECT max(seq), count(*) FROM \"%w\".sqlite_sequence WHERE name = %Q",
                          schema->name, table->name),
                      NULL, &issued));
  }
  *highest = issued.at[1] > 0 && issued.at[0] > stored.at[0] ? issued.at[0] : stored.at[0];
  return SQLITE_OK;
}

/* Chooses `base` so that the ranks that still wait get integers above the column's highest. */
static int choose_integer_base(RowWriter *writer, const WrittenTable *table,
                               WrittenColumn *column) {
  bool is_first = !column->integers;
  if (is_first) TRY(rank_rows(writer, table, column));
  NextIntegers *next = column->integers;
  while (next->first_waiting < next->count &&
         new_value(table, next->row_of_rank[next->first_waiting], column)->type != VALUE_ABSENT) {
    next->first_waiting++;
  }
  i64 highest;
  TRY(read_highest_integer(writer->database, table->table, column->column, &highest));
  if (next->first_waiting == next->count || (!is_first && highest <= next->highest))
    return SQLITE_OK;
  if (highest > INT64_MAX - (next->count - next->first_waiting)) {
    return fail(
        writer->connection,
        "%s has no next integer after %lld; give it a value in \"set\" or a rule in \"columns\"",
        written_label(writer, table, column), highest);
  }
  next->highest = highest;
  next->base = highest + 1 - next->first_waiting;
  return SQLITE_OK;
}

/* Only the first column of a key is sure to have an index that finds its highest value. */
int new_integers_skip_taken(RowWriter *writer, WrittenTable *table) {
  WrittenColumn *of_identity = table->identity.at[0], *of_key = table->key.at[0];
  if (of_identity->integers) TRY(choose_integer_base(writer, table, of_identity));
  if (of_key != of_identity && of_key->integers) TRY(choose_integer_base(writer, table, of_key));
  return SQLITE_OK;
}

static int make_next_integer(RowWriter *writer, const WrittenTable *table, int row,
                             WrittenColumn *column) {
  if (!column->integers) TRY(choose_integer_base(writer, table, column));
  NextIntegers *next = column->integers;
  assert(next->row_of_rank[next->rank_of_row[row]] == row);
  i64 integer = next->base + next->rank_of_row[row];
  if (integer > next->highest) next->highest = integer;
  *new_value(table, row, column) = value_integer(integer);
  return SQLITE_OK;
}

enum { UUID_DIGITS = 32, UUID_DASHES = 4 };

static bool uuid_has_dash_before(int byte) {
  return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool value_is_uuid_text(const Value *value) {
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
static int make_uuid(RowWriter *writer, const WrittenTable *table, int row,
                     const WrittenColumn *column) {
  unsigned char bytes[UUID_DIGITS / 2];
  char text[UUID_DIGITS + UUID_DASHES + 1];
  sqlite3_randomness(sizeof bytes, bytes);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const Value *original = original_value(table, row, column);
  Value *made = new_value(table, row, column);
  if (value_is_null(original) ? column->column->declared_blob : original->type == SQLITE_BLOB) {
    *made = (Value){.type = SQLITE_BLOB, .size = sizeof bytes, .bytes = (const char *)bytes};
  } else {
    bool imitates = value_is_uuid_text(original);
    bool dashes = !imitates || original->size > UUID_DIGITS;
    bool capitals = imitates && strpbrk(original->bytes, "ABCDEF");
    /* Puts an "a" or a "b" among the digits, so that a numeric column does not convert them. */
    if (!dashes) bytes[8] |= 0x20;
    char *end = text;
    for (int i = 0; i < COUNT_OF(bytes); i++, end += 2) {
      if (dashes && uuid_has_dash_before(i)) *end++ = '-';
      sqlite3_snprintf(3, end, capitals ? "%02X" : "%02x", bytes[i]);
    }
    *made = value_text(text);
  }
  return tuples_keep(&writer->bytes, made);
}

int new_value_affix(RowWriter *writer, WrittenTable *table, int row, const WrittenColumn *column,
                    i64 counter) {
  assert(column_has_affix(column));
  const Value *original = original_value(table, row, column), *affix = &column->rules->argument;
  Value *made = new_value(table, row, column), joined;
  *made = *original;
  if (value_is_null(original)) return SQLITE_OK;
  ValueLabel number;
  Value stem = value_has_bytes(original) ? *original : value_text(value_label(original, &number));
  TRY(column->rule == COLUMN_PREFIX ? suffix_join(affix, &stem, counter, &joined)
                                    : suffix_join(&stem, affix, counter, &joined));
  *made = joined;
  made->type = stem.type; /* a BLOB stays a BLOB */
  int rc = tuples_keep(&writer->bytes, made);
  value_clear(&joined);
  return rc;
}

int new_value_make(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column) {
  assert(column_is_given(table, row, column));
  Value *made = new_value(table, row, column);
  if (made->type != VALUE_ABSENT) return SQLITE_OK;
  if (column_is_set(table, row, column)) {
    *made = column->rules->set;
    return SQLITE_OK;
  }
  switch (column->rule) {
  case COLUMN_VALUE: *made = column->rules->argument; return SQLITE_OK;
  case COLUMN_NEXT: return make_next_integer(writer, table, row, column);
  case COLUMN_UUID: return make_uuid(writer, table, row, column);
  case COLUMN_PREFIX:
  case COLUMN_SUFFIX: return new_value_affix(writer, table, row, column, 1);
  default: return SQLITE_OK;
  }
}
