#include "rows/write/random.h"

#include "base/memory.h"
#include "rows/rules/remedy.h"
#include "rows/write/shape.h"
#include "rows/write/uuid.h"

typedef struct RandomColumn {
  struct RandomColumn *next;
  const WrittenTable *table;
  const WrittenColumn *column;
  Alphabet alphabet;
  const char *collation; /* that of a UNIQUE index which may depend on it; or NULL */
  StandingQuery is_taken;
} RandomColumn;

struct RandomValues {
  RowWriter *writer;
  RandomColumn *columns;
  Tuples pairs;   /* a hash of an original, and where the spool has it with its new value */
  Tuples made;    /* a hash of each new value, in which ASCII case does not count */
  Tuples ordered; /* the originals that sort by their time */
  SpoolBuffer buffer;
};

static bool value_stays(const Value *value) {
  return value_is_null(value) || (value_has_bytes(value) && value->size == 0);
}

/* MADE is absent if ORIGINAL has no value yet. *HASH is then the key under which to add it. */
static int find_random_pair(RandomValues *values, const Value *original, Value *hash, Value *made) {
  for (uint64_t seed = 0;; seed++) {
    int index;
    *hash = value_integer((i64)value_hash(seed, original, false));
    *made = (Value){0};
    TRY(tuples_find(&values->pairs, hash, &index));
    if (index < 0) return SQLITE_OK;
    i64 offset = tuples_value(&values->pairs, index, 1).integer;
    Value pair[2];
    TRY(spool_read(&values->writer->selection->spool, &offset, &values->buffer, pair, 2));
    *made = pair[1];
    if (value_identical(&pair[0], original)) return SQLITE_OK;
  }
}

static int add_random_pair(RandomValues *values, Value hash, Value original, Value made) {
  Spool *spool = &values->writer->selection->spool;
  TRY(tuples_append(&values->pairs, (Value[]){hash, value_integer(spool->size)}));
  return spool_append(spool, (Value[]){original, made}, 2);
}

static void write_taken_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const RandomColumn *random = owner;
  sqlite3_str_appendf(sql, "SELECT copyext_call(?2, 0) COLLATE \"%w\" IN (SELECT c.\"%w\"",
                      random->collation, random->column->column->name);
  query_table(sql, " FROM ", schema, random->table->table, "c) WHERE 1");
  query_stand(sql, random->table->table);
}

/* Any column with the rule may have the same original, so CANDIDATE must be free in them all. */
static int claim_random_value(RandomValues *values, const Value *candidate, bool *is_claimed) {
  Value hash = value_integer((i64)value_hash(0, candidate, true));
  int index;
  TRY(tuples_find(&values->made, &hash, &index));
  *is_claimed = index < 0;
  for (RandomColumn *random = values->columns; random && *is_claimed; random = random->next) {
    if (!random->collation) continue;
    if (!random->is_taken.stmt)
      TRY(standing_open(&random->is_taken, values->writer->database, write_taken_query, random));
    TRY(standing_ask(&random->is_taken, candidate));
    *is_claimed = !sqlite3_column_int(random->is_taken.stmt, 0);
  }
  return *is_claimed ? tuples_append(&values->made, &hash) : SQLITE_OK;
}

/* After 20 tries for each choice, the last free one is missed once in 500 million times. */
static int choose_random_value(RandomValues *values, RandomColumn *random, const Value *original) {
  enum { TRIES_A_CHOICE = 20, MOST_TRIES = 1000000 };
  Value hash, made;
  TRY(find_random_pair(values, original, &hash, &made));
  if (made.type != VALUE_ABSENT) return SQLITE_OK;
  double choices = 1;
  for (int tries = 0; tries < MOST_TRIES && tries < 2 * TRIES_A_CHOICE * choices; tries++) {
    bool is_claimed = false;
    TRY(shape_imitate(&random->alphabet, original, &made, &choices));
    bool is_last_resort = value_identical(&made, original) && tries < TRIES_A_CHOICE * choices;
    int rc = is_last_resort ? SQLITE_OK : claim_random_value(values, &made, &is_claimed);
    if (rc == SQLITE_OK && is_claimed) rc = add_random_pair(values, hash, *original, made);
    value_clear(&made);
    if (rc != SQLITE_OK || is_claimed) return rc;
  }
  ValueLabel label;
  return fail(values->writer->connection,
              "\"random\" has run out of unused values shaped like %s for %s; give it another rule",
              value_label(original, &label),
              written_label(values->writer, random->table, random->column));
}

static int study_original(RandomValues *values, RandomColumn *random, const Value *original) {
  if (!value_sorts_by_time(original)) return alphabet_learn(&random->alphabet, original);
  int index;
  TRY(tuples_find(&values->ordered, original, &index));
  return index < 0 ? tuples_append(&values->ordered, original) : SQLITE_OK;
}

typedef int OriginalVisitor(RandomValues *values, RandomColumn *random, const Value *original);

static int visit_originals(RandomValues *values, OriginalVisitor *visitor) {
  RowWriter *writer = values->writer;
  for (RandomColumn *first = values->columns, *end; first; first = end) {
    const WrittenTable *table = first->table;
    for (end = first; end && end->table == table; end = end->next)
      continue;
    for (int i = 0; i < rows_to_copy(table)->count; i++) {
      int row = rows_to_copy(table)->at[i];
      TRY(row_writer_load(writer, table, row));
      for (RandomColumn *random = first; random != end; random = random->next) {
        Value original = original_in(&writer->original, random->column);
        if (!value_stays(&original) && !column_is_set(table, row, random->column))
          TRY(visitor(values, random, &original));
      }
    }
  }
  return SQLITE_OK;
}

/* A few originals say little about a column's alphabet, so some of its other values are read. */
static int study_other_values(RandomValues *values, RandomColumn *random) {
  enum { VALUES_SAMPLED = 100, LONGEST_SAMPLE = 200 };
  RowDatabase *source = values->writer->selection->source;
  const SelectedTable *originals = random->table->originals;
  if (originals->order.count >= VALUES_SAMPLED) return SQLITE_OK;
  sqlite3_stmt *stmt;
  const char *name = originals->columns.at[random->column->position]->name;
  int rc = query_open_format(source, &stmt,
                             "SELECT iif(typeof(\"%w\") = 'text', substr(\"%w\", 1, %d), NULL)"
                             " FROM \"%w\".\"%w\" LIMIT %d",
                             name, name, LONGEST_SAMPLE, source->schema->name,
                             originals->rules->table->name, VALUES_SAMPLED);
  while (statement_next(source->connection, stmt, &rc)) {
    Value sample;
    rc = value_view_column(stmt, 0, &sample);
    if (rc == SQLITE_OK) rc = alphabet_learn(&random->alphabet, &sample);
  }
  return statement_close(stmt, rc);
}

/* The new ids have one time, and a counter that goes up in the order of the originals. */
static int choose_ordered_values(RandomValues *values) {
  const Tuples *ordered = &values->ordered;
  RowWriter *writer = values->writer;
  if (ordered->count == 0) return SQLITE_OK;
  int *indexes = arena_zeroed(&writer->arena, ordered->count, sizeof *indexes);
  if (!indexes) return SQLITE_NOMEM;
  for (int i = 0; i < ordered->count; i++)
    indexes[i] = i;
  TRY(tuples_sort(ordered, 0, 1, indexes, ordered->count));
  Ints now;
  TRY(statement_run(writer->connection->statements,
                    SQL("SELECT round((julianday('now') - 2440587.5) * 86400000),"
                        " random() & 0x7fffffff"),
                    NULL, &now));
  for (int rank = 0; rank < ordered->count; rank++) {
    Value hash, made, original = tuples_value(ordered, indexes[rank], 0);
    UuidText text;
    TRY(find_random_pair(values, &original, &hash, &made));
    made = uuid_imitate(&original, &(UuidTime){now.at[0], (uint32_t)(now.at[1] + rank)}, &text);
    TRY(add_random_pair(values, hash, original, made));
  }
  return SQLITE_OK;
}

/*
** An index on an expression is most often on lower(column). One that does not name the column may
** yet depend on it, through a generated one.
*/
static int find_unique_collation(const RowWriter *writer, RandomColumn *random) {
  const Table *table = random->table->table;
  const TableColumn *column = random->column->column;
  bool has_expression = false;
  for (const UniqueIndex *unique = table->uniques; unique; unique = unique->next) {
    ColumnSet columns = unique->columns;
    const char *collation = "NOCASE";
    int position = column_position(&columns, column);
    if (position >= 0) {
      collation = columns.collations ? columns.collations[position] : "BINARY";
    } else if (unique->has_expression) {
      has_expression = true;
      TRY(remedy_index_columns(writer->rules, table, writer->database->schema->name, unique,
                               &columns));
    }
    if (column_position(&columns, column) >= 0)
      random->collation = looser_collation(random->collation, collation);
  }
  if (!random->collation && has_expression) random->collation = "NOCASE";
  return SQLITE_OK;
}

static int choose_all_random_values(RandomValues *values) {
  RowWriter *writer = values->writer;
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      if (column->rule != COLUMN_RANDOM || rows_to_copy(table)->count == 0) continue;
      RandomColumn *random = arena_zeroed(&writer->arena, 1, sizeof *random);
      if (!random) return SQLITE_NOMEM;
      *random = (RandomColumn){values->columns, table, column};
      values->columns = random;
      TRY(find_unique_collation(writer, random));
      TRY(study_other_values(values, random));
    }
  }
  TRY(visit_originals(values, study_original));
  for (RandomColumn *random = values->columns; random; random = random->next)
    TRY(alphabet_finish(&random->alphabet));
  TRY(choose_ordered_values(values));
  return visit_originals(values, choose_random_value);
}

int random_values_make(RowWriter *writer) {
  if (!writer_uses_rule(writer, COLUMN_RANDOM)) return SQLITE_OK;
  RandomValues *values = writer->random_values = memory_zeroed(1, sizeof *values);
  if (!values) return SQLITE_NOMEM;
  *values = (RandomValues){writer, .pairs = {1, 2}, .made = {1, 1}, .ordered = {1, 1}};
  int rc = choose_all_random_values(values);
  for (RandomColumn *random = values->columns; random; random = random->next) {
    standing_close(&random->is_taken);
    alphabet_clear(&random->alphabet);
  }
  tuples_clear(&values->made);
  tuples_clear(&values->ordered);
  return rc;
}

int random_value_of(RowWriter *writer, const Value *original, Value *made) {
  Value hash;
  *made = *original;
  if (value_stays(original)) return SQLITE_OK;
  TRY(find_random_pair(writer->random_values, original, &hash, made));
  TRY(value_keep(made));
  return keep_for_row(writer, made);
}

void random_values_free(RandomValues *values) {
  if (!values) return;
  tuples_clear(&values->pairs);
  spool_buffer_clear(&values->buffer);
  sqlite3_free(values);
}
