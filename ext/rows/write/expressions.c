#include "rows/write/expressions.h"

typedef struct ExpressionRun {
  const Table *table; /* of the source */
  const char *sql;
  StandingQuery query;
  Value original[]; /* room for the held values of a row, which start with its identity */
} ExpressionRun;

/* The table goes by its own name, which the expression may put before a column. */
static void write_expression_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const ExpressionRun *run = owner;
  const char *table = run->table->quoted_name;
  sqlite3_str_appendf(sql, "SELECT %s FROM \"%w\".%s WHERE ", run->sql, schema, table);
  query_is_fed(sql, &run->table->identity, table);
  query_stand(sql, run->table);
}

static int expression_start(RowWriter *writer, const WrittenTable *table, WrittenColumn *column) {
  size_t width = (size_t)table->originals->held.width;
  ExpressionRun *run = arena_zeroed(&writer->arena, 1, sizeof *run + width * sizeof(Value));
  if (!run) return SQLITE_NOMEM;
  *run = (ExpressionRun){table->originals->rules->table, column->rules->argument.bytes};
  column->expression = run;
  copy_map_publish(writer->connection, writer->map); /* for copy_of */
  return standing_open(&run->query, writer->selection->source, write_expression_query, run);
}

/* VALUE is a view, valid until COLUMN is next evaluated. */
static int expression_run(RowWriter *writer, const WrittenTable *table, int row,
                          WrittenColumn *column, Value *value) {
  if (!column->expression) TRY(expression_start(writer, table, column));
  ExpressionRun *run = column->expression;
  tuples_read(&table->originals->held, row, run->original);
  writer->evaluates = true;
  int rc = standing_ask(&run->query, run->original);
  writer->evaluates = false;
  if (rc == SQLITE_OK) return query_view(writer->selection->source, run->query.stmt, 0, 1, value);
  if (rc == SQLITE_ERROR) {
    error_prefix(writer->connection, rc, "the SQL for %s, on %s",
                 written_label(writer, table, column), written_row_label(writer, table, row));
  }
  return rc;
}

int expression_store(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column) {
  assert(column->rule == COLUMN_SQL && column->slot >= 0);
  if (column_is_set(table, row, column) || stored_value(table, row, column).type != VALUE_ABSENT)
    return SQLITE_OK;
  Value value;
  TRY(expression_run(writer, table, row, column, &value));
  return store_value(table, row, column, &value);
}

static int evaluate_stored_columns(RowWriter *writer, bool only_keys) {
  for (const WrittenRow *row = writer->order; row < writer->order + writer->order_count; row++) {
    WrittenTable *table = &writer->tables[row->table];
    for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      if (column->rule == COLUMN_SQL && column->slot >= 0 &&
          (!only_keys || column_is_needed(column)))
        TRY(expression_store(writer, table, row->index, column));
    }
  }
  return SQLITE_OK;
}

static bool column_is_spooled(const WrittenColumn *column) {
  return column->rule == COLUMN_SQL && column->slot < 0;
}

static int spool_results_of_row(RowWriter *writer, WrittenTable *table, int row) {
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_spooled(column)) continue;
    Value *result = &table->results[column->result];
    *result = value_null();
    if (!column_is_set(table, row, column)) TRY(expression_run(writer, table, row, column, result));
  }
  Spool *spool = &writer->selection->spool;
  table->result_records[row] = spool->size;
  return spool_append(spool, table->results, table->result_count);
}

static int spool_results(RowWriter *writer, WrittenTable *table) {
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_is_spooled(column)) column->result = table->result_count++;
  }
  if (table->result_count == 0) return SQLITE_OK;
  table->results = arena_zeroed(&writer->arena, table->result_count, sizeof(Value));
  table->result_records = arena_zeroed(&writer->arena, table->originals->rows.count, sizeof(i64));
  if (!table->results || !table->result_records) return SQLITE_NOMEM;
  for (int i = 0; i < rows_to_copy(table)->count; i++)
    TRY(spool_results_of_row(writer, table, rows_to_copy(table)->at[i]));
  return SQLITE_OK;
}

int expressions_evaluate(RowWriter *writer) {
  if (!writer_uses_rule(writer, COLUMN_SQL)) return SQLITE_OK;
  TRY(evaluate_stored_columns(writer, true));
  TRY(evaluate_stored_columns(writer, false));
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    TRY(spool_results(writer, table));
  return SQLITE_OK;
}

void expressions_close(RowWriter *writer) {
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      if (column->expression) standing_close(&column->expression->query);
    }
  }
}
