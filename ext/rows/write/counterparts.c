#include "rows/write/counterparts.h"

#include "rows/rules/labels.h"

enum { FOUND_PARAMETER = 3 };

static void write_counterpart_search(sqlite3_str *sql, const CounterpartSearch *search,
                                     const char *schema, bool is_standing) {
  const WrittenTable *table = search->table;
  sqlite3_str_appendf(sql, "SELECT count(copyext_call(?%d", FOUND_PARAMETER);
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_is_needed(column)) sqlite3_str_appendf(sql, ", c.\"%w\"", column->column->name);
  }
  sqlite3_str_appendall(sql, "))");
  if (is_standing) {
    query_from_indexed(sql, schema, table->table);
  } else {
    query_table(sql, " FROM ", schema, table->table, "c");
  }
  for (int i = 0; i < search->columns.count; i++) {
    sqlite3_str_appendf(sql, "%sc.\"%w\"", i > 0 ? " AND " : " WHERE ",
                        search->columns.at[i]->column->name);
    if (search->collations) sqlite3_str_appendf(sql, " COLLATE \"%w\"", search->collations[i]);
    sqlite3_str_appendf(sql, " = copyext_call(?2, %d)", i);
  }
  if (is_standing) query_stand(sql, table->table);
}

static void write_counterpart_query(sqlite3_str *sql, const void *owner, const char *schema) {
  write_counterpart_search(sql, owner, schema, false);
}

static void write_standing_counterpart_query(sqlite3_str *sql, const void *owner,
                                             const char *schema) {
  write_counterpart_search(sql, owner, schema, true);
}

/* SQLITE_DONE if the row has another counterpart already. */
static int record_counterpart(CounterpartSearch *search, sqlite3_value **argv) {
  WrittenTable *table = search->table;
  bool has_one = table->states[search->row] == ROW_HAS_COUNTERPART;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column_is_needed(column)) continue;
    Value value, earlier = stored_value(table, search->row, column);
    TRY(query_view_value(search->writer->database, *argv++, &value));
    if (has_one && !value_identical(&value, &earlier)) return SQLITE_DONE;
    if (!has_one) TRY(store_value(table, search->row, column, &value));
  }
  table->states[search->row] = ROW_HAS_COUNTERPART;
  return SQLITE_OK;
}

static void counterpart_found(Callback *self, sqlite3_context *context, int argc,
                              sqlite3_value **argv) {
  CounterpartSearch *search = CONTAINER_OF(self, CounterpartSearch, found);
  if (search->rc == SQLITE_OK) search->rc = record_counterpart(search, argv);
}

static int counterpart_search_result(const CounterpartSearch *search) {
  if (search->rc != SQLITE_DONE) return search->rc;
  const RowWriter *writer = search->writer;
  return fail(writer->connection,
              "two rows of %s.%s could stand in for %s; give \"match\" columns that tell them"
              " apart, or choose one with \"map\"",
              writer->database->schema->name, search->table->table->name,
              written_row_label(writer, search->table, search->row));
}

static void bind_counterpart_search(CounterpartSearch *search, sqlite3_stmt *stmt) {
  search->found.run = counterpart_found;
  callback_bind(stmt, FOUND_PARAMETER, &search->found);
}

int counterpart_seek_among_many(CounterpartSearch *search, int row, const Value *values) {
  enum { MOST_SCANS = 8 }; /* which cost about as much as building an index */
  if (rows_to_copy(search->table)->count <= MOST_SCANS)
    return counterpart_seek(search, row, values);
  if (!search->standing.stmt) {
    TRY(standing_open(&search->standing, search->writer->database, write_standing_counterpart_query,
                      search));
    bind_counterpart_search(search, search->standing.stmt);
  }
  search->row = row;
  TRY(standing_ask(&search->standing, values));
  return counterpart_search_result(search);
}

int counterpart_seek(CounterpartSearch *search, int row, const Value *values) {
  RowFeed feed = {.values = values};
  sqlite3_stmt *stmt;
  search->row = row;
  TRY(query_open(search->writer->database, &search->text, write_counterpart_query, search, &feed,
                 &stmt));
  bind_counterpart_search(search, stmt);
  TRY(statement_close(stmt, statement_finish(search->writer->connection, stmt)));
  return counterpart_search_result(search);
}

void counterpart_search_close(CounterpartSearch *search) {
  standing_close(&search->standing);
}

static int find_mapped_rows(RowWriter *writer, WrittenTable *table) {
  const TableRules *rules = table->originals->rules;
  const Tuples *map = &rules->map;
  Value *pair = arena_zeroed(&writer->arena, map->width, sizeof *pair);
  if (!pair) return SQLITE_NOMEM;
  CounterpartSearch search = {writer, table, table->key, rules->table->key.collations};
  for (int row = 0; row < map->count; row++) {
    tuples_read(map, row, pair);
    TRY(counterpart_seek(&search, row, pair + map->key_width));
    if (table->states[row] == ROW_HAS_COUNTERPART) continue;
    return fail(writer->connection, "\"map\": %s has no %s", writer->database->schema->name,
                label_of_row(writer->labels, rules->table, pair + map->key_width));
  }
  return SQLITE_OK;
}

int counterparts_of_map(RowWriter *writer) {
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (table->originals->rules->map.count > 0) TRY(find_mapped_rows(writer, table));
  }
  return SQLITE_OK;
}
