#include "rows/write/next.h"

#include "rows/write/remap.h"

/*
** The rows are ranked by their originals' values, and a copy gets `base` plus its rank. So the
** copies keep the originals' order, whatever order they are written in.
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
  const Tuples *held = &table->originals->held;
  bool is_in_order = column->position <= 0 || column->position >= held->width;
  NextIntegers *next = arena_zeroed(&writer->arena, 1, sizeof *next);
  int *ranks = arena_zeroed(&writer->arena, table->originals->rows.count, sizeof *ranks);
  if (!next || !ranks) return SQLITE_NOMEM;
  *next = (NextIntegers){ranks, rows->at, rows->count};
  if (!is_in_order || table->has_set) {
    next->row_of_rank = arena_zeroed(&writer->arena, rows->count, sizeof(int));
    if (!next->row_of_rank) return SQLITE_NOMEM;
    next->count = 0;
    for (int i = 0; i < rows->count; i++) {
      if (!column_is_set(table, rows->at[i], column))
        next->row_of_rank[next->count++] = rows->at[i];
    }
  }
  if (!is_in_order) TRY(tuples_sort(held, column->position, 1, next->row_of_rank, next->count));
  for (int rank = 0; rank < next->count; rank++)
    ranks[next->row_of_rank[rank]] = rank;
  column->integers = next;
  return SQLITE_OK;
}

/* The bound that keeps text out of max(). */
#define IS_NUMBER " <= 9223372036854775807"

/* An index in which COLUMN is second, if none has it first; or NULL. */
static const UniqueIndex *index_with_second_column(const Table *table, const TableColumn *column) {
  for (const UniqueIndex *unique = table->uniques; unique && !column->leads_index;
       unique = unique->next) {
    if (unique->partial || unique->has_expression) continue;
    if (column_position(&unique->columns, column) == 1) return unique;
  }
  return NULL;
}

/*
** With an index on (tenant, id), the highest id takes two seeks for each tenant. The last group is
** NULL. *IS_FOUND stays false if there are so many groups that a scan may be quicker.
*/
static int read_highest_by_groups(RowDatabase *database, const Table *table,
                                  const UniqueIndex *index, i64 *highest, bool *is_found) {
  enum { MOST_GROUPS = 1000 };
  const char *schema = database->schema->name, *name = table->name;
  const char *group = index->columns.at[0]->name, *number = index->columns.at[1]->name;
  const char *collation = index->columns.collations[0];
  sqlite3_stmt *stmt;
  int rc = query_open_format(
      database, &stmt,
      "WITH RECURSIVE g(v) AS (SELECT min(t.\"%w\" COLLATE \"%w\") FROM \"%w\".\"%w\" AS t UNION "
      "ALL"
      " SELECT (SELECT t.\"%w\" FROM \"%w\".\"%w\" AS t WHERE t.\"%w\" COLLATE \"%w\" > g.v"
      " ORDER BY 1 COLLATE \"%w\" LIMIT 1) FROM g WHERE g.v IS NOT NULL LIMIT %d)"
      " SELECT max((SELECT max(t.\"%w\") FROM \"%w\".\"%w\" AS t"
      " WHERE t.\"%w\" COLLATE \"%w\" IS g.v AND t.\"%w\"" IS_NUMBER ")), count(*) FROM g",
      group, collation, schema, name, group, schema, name, group, collation, collation, MOST_GROUPS,
      number, schema, name, group, collation, number);
  if (statement_next(database->connection, stmt, &rc)) {
    *highest = sqlite3_column_int64(stmt, 0);
    *is_found = sqlite3_column_int(stmt, 1) < MOST_GROUPS;
  }
  return statement_close(stmt, rc);
}

/* The highest number in COLUMN, or that AUTOINCREMENT has ever put there. */
static int read_highest_integer(RowDatabase *database, const Table *table,
                                const TableColumn *column, i64 *highest) {
  const RowSchema *schema = database->schema;
  Ints stored, issued = {{0}};
  const UniqueIndex *index =
      column_is_rowid(table, column) ? NULL : index_with_second_column(table, column);
  bool is_found = false;
  if (index) TRY(read_highest_by_groups(database, table, index, highest, &is_found));
  if (is_found) return SQLITE_OK;
  /* A rowid needs no bound, and with one SQLite 3.40 may scan the table. */
  const char *query = column_is_rowid(table, column)
                          ? "SELECT max(\"%w\") FROM \"%w\".\"%w\""
                          : "SELECT max(\"%w\") FROM \"%w\".\"%w\" WHERE \"%w\"" IS_NUMBER;
  TRY(statement_run(schema->statements,
                    SQL(query, column->name, schema->name, table->name, column->name), NULL,
                    &stored));
  if (schema->has_sequences && column_is_rowid(table, column)) {
    TRY(statement_run(schema->statements,
                      SQL("SELECT max(seq), count(*) FROM \"%w\".sqlite_sequence WHERE name = %Q",
                          schema->name, table->name),
                      NULL, &issued));
  }
  *highest = issued.at[1] > 0 && issued.at[0] > stored.at[0] ? issued.at[0] : stored.at[0];
  return SQLITE_OK;
}

static int refuse_no_next_integer(RowWriter *writer, const WrittenTable *table,
                                  const WrittenColumn *column, i64 highest) {
  return fail(
      writer->connection,
      "%s has no next integer after %lld; give it a value in \"set\" or a rule in \"columns\"",
      written_label(writer, table, column), highest);
}

/* Chooses `base` so that the ranks that still wait get integers above the column's highest. */
static int choose_integer_base(RowWriter *writer, const WrittenTable *table,
                               WrittenColumn *column) {
  bool is_first = !column->integers;
  if (is_first) TRY(rank_rows(writer, table, column));
  NextIntegers *next = column->integers;
  while (next->first_waiting < next->count &&
         stored_value(table, next->row_of_rank[next->first_waiting], column).type != VALUE_ABSENT) {
    next->first_waiting++;
  }
  if (next->first_waiting == next->count) return SQLITE_OK;
  i64 highest;
  TRY(read_highest_integer(writer->database, table->table, column->column, &highest));
  if (!is_first && highest <= next->highest) return SQLITE_OK;
  if (highest > INT64_MAX - (next->count - next->first_waiting))
    return refuse_no_next_integer(writer, table, column, highest);
  next->highest = highest;
  next->base = highest + 1 - next->first_waiting;
  return SQLITE_OK;
}

/* Only the first column of a key is sure to have an index that finds its highest value. */
int next_integers_skip_taken(RowWriter *writer, WrittenTable *table) {
  WrittenColumn *firsts[] = {table->identity.at[0], table->key.at[0]};
  for (int i = 0; i < (firsts[0] == firsts[1] ? 1 : 2); i++) {
    if (firsts[i]->integers && firsts[i]->rules->scope.count == 0)
      TRY(choose_integer_base(writer, table, firsts[i]));
  }
  return SQLITE_OK;
}

/* Numbers the rows for {"next": [columns]}. A scope is one set of values of those columns. */
typedef struct ScopeNumbering {
  RowWriter *writer;
  WrittenTable *table;
  WrittenColumn *column;
  WrittenColumns columns;
  Tuples scopes; /* the values of each, and then its highest integer so far */
  Value *values; /* room for one of those */
  RowTuple original;
  StandingQuery highest;
} ScopeNumbering;

/* The collation that COLUMN of the scope has in the UNIQUE indexes on the number; or NULL. */
static const char *scope_collation(const ScopeNumbering *numbering, const WrittenColumn *column) {
  const char *collation = NULL;
  for (const UniqueIndex *unique = numbering->table->table->uniques; unique;
       unique = unique->next) {
    const ColumnSet *indexed = &unique->columns;
    int position = column_position(indexed, column->column);
    if (position >= 0 && indexed->collations &&
        column_position(indexed, numbering->column->column) >= 0)
      collation = looser_collation(collation, indexed->collations[position]);
  }
  return collation;
}

static void write_scope_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const ScopeNumbering *numbering = owner;
  const char *name = numbering->column->column->name;
  sqlite3_str_appendf(sql, "SELECT max(c.\"%w\")", name);
  bool has_index = false;
  for (int i = 0; i < numbering->columns.count; i++)
    has_index |= numbering->columns.at[i]->column->leads_index;
  if (has_index) { /* then max() may be a single seek, which it never is in a join */
    query_table(sql, " FROM ", schema, numbering->table->table, "c");
  } else {
    query_from_indexed(sql, schema, numbering->table->table);
  }
  sqlite3_str_appendf(sql, " WHERE c.\"%w\"" IS_NUMBER, name);
  for (int i = 0; i < numbering->columns.count; i++) {
    sqlite3_str_appendf(sql, " AND c.\"%w\" IS copyext_call(?2, %d)",
                        numbering->columns.at[i]->column->name, i);
    const char *collation = scope_collation(numbering, numbering->columns.at[i]);
    if (collation) sqlite3_str_appendf(sql, " COLLATE \"%w\"", collation);
  }
  query_stand(sql, numbering->table->table);
}

static int find_scope_of_row(ScopeNumbering *numbering, int row, int *scope) {
  RowWriter *writer = numbering->writer;
  WrittenTable *table = numbering->table;
  Value *values = numbering->values;
  TRY(selection_read(writer->selection, table->originals, row, READ_VALUES, &numbering->original));
  for (int i = 0; i < numbering->columns.count; i++) {
    WrittenColumn *column = numbering->columns.at[i];
    TRY(remap_value(writer, table, row, column, original_in(&numbering->original, column),
                    &values[i]));
    if (values[i].type != VALUE_ABSENT) continue;
    return fail(writer->connection,
                "\"next\" for %s needs the copy's %s, which is known only once a row is stored",
                written_label(writer, table, numbering->column),
                written_label(writer, table, column));
  }
  TRY(tuples_find(&numbering->scopes, values, scope));
  if (*scope >= 0) return SQLITE_OK;
  *scope = numbering->scopes.count;
  TRY(standing_ask(&numbering->highest, values));
  values[numbering->columns.count] =
      value_integer(sqlite3_column_int64(numbering->highest.stmt, 0));
  return tuples_append(&numbering->scopes, values);
}

static int number_row_in_scope(ScopeNumbering *numbering, int row) {
  WrittenTable *table = numbering->table;
  int scope, last = numbering->columns.count;
  if (table->states[row] >= ROW_DROPPED) return SQLITE_OK;
  TRY(find_scope_of_row(numbering, row, &scope));
  Value number = tuples_value(&numbering->scopes, scope, last);
  if (number.integer == INT64_MAX)
    return refuse_no_next_integer(numbering->writer, table, numbering->column, number.integer);
  number.integer++;
  TRY(tuples_set(&numbering->scopes, scope, last, &number));
  return store_value(table, row, numbering->column, &number);
}

static int number_rows_in_scopes(RowWriter *writer, WrittenTable *table, WrittenColumn *column) {
  const ColumnSet *scope = &column->rules->scope;
  ScopeNumbering numbering = {writer, table, column, .scopes = {scope->count, scope->count + 1},
                              .values =
                                  arena_zeroed(&writer->arena, scope->count + 1, sizeof(Value))};
  if (!numbering.values) return SQLITE_NOMEM;
  TRY(written_columns(writer, table, scope, &numbering.columns));
  for (int i = 0; i < scope->count && i < 64; i++) {
    if (sqlite3_stricmp(scope_collation(&numbering, numbering.columns.at[i]), "NOCASE") == 0)
      numbering.scopes.nocase |= (uint64_t)1 << i;
  }
  TRY(rank_rows(writer, table, column));
  int rc = standing_open(&numbering.highest, writer->database, write_scope_query, &numbering);
  for (int rank = 0; rank < column->integers->count && rc == SQLITE_OK; rank++)
    rc = number_row_in_scope(&numbering, column->integers->row_of_rank[rank]);
  standing_close(&numbering.highest);
  row_tuple_clear(&numbering.original);
  tuples_clear(&numbering.scopes);
  return rc;
}

int next_integer(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                 Value *made) {
  if (column->rules->scope.count > 0) {
    /* If two columns are each in the other's scope, the second finds the first one absent. */
    if (!column->integers) TRY(number_rows_in_scopes(writer, table, column));
    *made = stored_value(table, row, column);
    return SQLITE_OK;
  }
  if (!column->integers) TRY(choose_integer_base(writer, table, column));
  NextIntegers *next = column->integers;
  assert(next->row_of_rank[next->rank_of_row[row]] == row);
  *made = value_integer(next->base + next->rank_of_row[row]);
  if (made->integer > next->highest) next->highest = made->integer;
  return SQLITE_OK;
}
