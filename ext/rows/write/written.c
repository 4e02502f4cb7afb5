#include "rows/write/written.h"

#include "rows/rules/column_rules.h"
#include "rows/rules/labels.h"

static int find_destination_table(RowWriter *writer, const Table *source, const Table **table) {
  const RowSchema *schema = writer->database->schema;
  *table = writer->rules->leaves_database ? row_schema_table(schema, source->name) : source;
  if (*table == source) return SQLITE_OK;
  if (*table) return row_schema_require_table(schema, *table);
  return fail(writer->connection, "%s has no table %s; create it, or keep its rows out of the copy",
              schema->name, source->name);
}

WrittenColumn *written_column(const WrittenTable *table, const TableColumn *column) {
  const ColumnRules *rules = column_rules(table->originals->rules, column);
  if (table->table == table->originals->rules->table) return &table->columns[column->number];
  for (WrittenColumn *written = table->columns; written < table->columns_end; written++) {
    if (written->rules == rules) return written;
  }
  return NULL;
}

static int refuse_missing_column(RowWriter *writer, const Table *source, const TableColumn *column,
                                 bool may_be_dropped) {
  const char *label = label_of_column(writer->labels, source, column);
  const char *database = writer->database->schema->name;
  if (!may_be_dropped) return fail(writer->connection, "%s has no column %s", database, label);
  return fail(writer->connection,
              "%s has no column %s; add it there, or give up its values with {\"columns\": {%s:"
              " \"null\"}}",
              database, label, label_as_json(writer->labels, label));
}

int written_columns(RowWriter *writer, const WrittenTable *table, const ColumnSet *set,
                    WrittenColumns *written) {
  *written =
      (WrittenColumns){set->count, arena_zeroed(&writer->arena, set->count, sizeof *written->at)};
  if (!written->at) return SQLITE_NOMEM;
  for (int i = 0; i < set->count; i++) {
    written->at[i] = written_column(table, set->at[i]);
    if (!written->at[i])
      return refuse_missing_column(writer, table->originals->rules->table, set->at[i], false);
  }
  return SQLITE_OK;
}

/*
** Columns go by name. A rowid that is a table's only key goes to the other's rowid, if it is free.
*/
static const TableColumn *destination_column(const Table *table, const Table *source,
                                             const TableColumn *column) {
  if (table == source) return column;
  const TableColumn *named = table_column_named(table, column->name);
  if (!column_is_hidden(source, column) || table->without_rowid) return named;
  const TableColumn *rowid = table->identity.at[0];
  return column_is_hidden(table, rowid) || !table_column_named(source, rowid->name) ? rowid : NULL;
}

static int pair_columns(RowWriter *writer, WrittenTable *table) {
  static const ColumnRules of_extra_column = {COLUMN_DEFAULT}, of_extra_rowid = {COLUMN_NEXT};
  const TableRules *rules = table->originals->rules;
  const Table *source = rules->table;
  assert(source->columns);
  for (int i = 0; i < table->table->column_count; i++) {
    const TableColumn *column = &table->table->columns[i];
    const ColumnRules *extra =
        column_is_rowid(table->table, column) ? &of_extra_rowid : &of_extra_column;
    table->columns[i] = (WrittenColumn){column, extra, -1, .rule = extra->rule, .slot = -1};
  }
  for (int i = 0; i < source->column_count; i++) {
    const TableColumn *from = &source->columns[i],
                      *to = destination_column(table->table, source, from);
    const ColumnRules *given = &rules->columns[i];
    bool is_dropped = given->rule == COLUMN_VALUE && value_is_null(&given->argument);
    if (!to && (is_dropped || from->generated || column_is_hidden(source, from))) continue;
    if (!to) return refuse_missing_column(writer, source, from, !from->in_key);
    table->columns[to->number] = (WrittenColumn){to,
                                                 given,
                                                 table->originals->positions[i],
                                                 column_position(&source->key, from) >= 0,
                                                 column_is_inherited(rules, from),
                                                 given->rule,
                                                 .slot = -1};
    table->has_set |= given->set.type != VALUE_ABSENT;
  }
  return SQLITE_OK;
}

static int add_written_table(RowWriter *writer, SelectedTable *originals) {
  WrittenTable *table = writer->tables_end++;
  Arena *arena = &writer->arena;
  TRY(find_destination_table(writer, originals->rules->table, &table->table));
  int column_count = table->table->column_count;
  const ColumnSet *identity = &table->table->identity;
  table->originals = originals;
  table->rows = originals->order;
  table->columns = arena_zeroed(arena, column_count, sizeof *table->columns);
  table->copy = arena_zeroed(arena, column_count, sizeof *table->copy);
  table->states = sqlite3_malloc64((sqlite3_uint64)originals->rows.count + 1);
  table->identity =
      (WrittenColumns){identity->count, arena_zeroed(arena, identity->count, sizeof(void *))};
  if (!table->columns || !table->copy || !table->states || !table->identity.at) return SQLITE_NOMEM;
  memset(table->states, ROW_WAITS, (size_t)originals->rows.count);
  table->columns_end = table->columns + column_count;
  TRY(pair_columns(writer, table));
  for (int i = 0; i < identity->count; i++)
    table->identity.at[i] = &table->columns[identity->at[i]->number];
  writer->fires_triggers |= table->table->has_triggers && originals->order.count > 0;
  return written_columns(writer, table, &originals->rules->table->key, &table->key);
}

static WrittenTable *written_table_of(const RowWriter *writer, const SelectedTable *originals) {
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (table->originals == originals) return table;
  }
  return NULL;
}

static int add_written_link(RowWriter *writer, const SelectedLink *selected) {
  const TableLink *link = selected->link;
  WrittenTable *child = written_table_of(writer, selected->child);
  for (int i = 0; child && i < link->width; i++) {
    if (!written_column(child, link->from.at[i])) return SQLITE_OK;
  }
  if (!child) return SQLITE_OK;
  WrittenLink *written = writer->links_end++;
  *written = (WrittenLink){link, selected, .child = child,
                           .parent = written_table_of(writer, selected->parent)};
  WrittenLink **end = &child->links;
  while (*end)
    end = &(*end)->sibling;
  *end = written;
  TRY(written_columns(writer, child, &link->from, &written->from));
  if (!written->parent) return SQLITE_OK;
  return written_columns(writer, written->parent, &link->to, &written->to);
}

int row_writer_start(RowWriter *writer, RowDatabase *destination, RowSelection *selection) {
  const RowRules *rules = selection->rules;
  assert(selection->extent == READ_VALUES);
  *writer = (RowWriter){destination->connection, destination, selection, rules, rules->labels};
  writer->tables = writer->tables_end =
      arena_zeroed(&writer->arena, selection->table_count, sizeof(WrittenTable));
  writer->links = writer->links_end =
      arena_zeroed(&writer->arena, selection->link_count, sizeof(WrittenLink));
  if (!writer->tables || !writer->links) return SQLITE_NOMEM;
  for (const TableRules *table = rules->root; table; table = table->next_read) {
    SelectedTable *originals = selected_table(selection, table);
    if (originals->order.count > 0 || table->map.count > 0 || table->is_seeded)
      TRY(add_written_table(writer, originals));
  }
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (selected_link(selection, link))
      TRY(add_written_link(writer, selected_link(selection, link)));
  }
  return SQLITE_OK;
}

void row_writer_clear(RowWriter *writer) {
  for (WrittenLink *link = writer->links; link != writer->links_end; link++)
    index_list_clear(&link->to_repoint);
  for (WrittenTable *table = writer->tables; table != writer->tables_end; table++) {
    tuples_clear(&table->stored);
    sqlite3_free(table->states);
  }
  sqlite3_free(writer->order);
  row_tuple_clear(&writer->original);
  spool_buffer_clear(&writer->results_buffer);
  arena_clear(&writer->row_bytes);
  arena_clear(&writer->arena);
}

int row_writer_load(RowWriter *writer, const WrittenTable *table, int row) {
  if (writer->row_bytes.count > 0) arena_clear(&writer->row_bytes);
  TRY(selection_read(writer->selection, table->originals, row, READ_VALUES, &writer->original));
  if (!table->result_records) return SQLITE_OK;
  i64 offset = table->result_records[row];
  return spool_read(&writer->selection->spool, &offset, &writer->results_buffer, table->results,
                    table->result_count);
}

bool writer_uses_rule(const RowWriter *writer, ColumnRule rule) {
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      if (column->rule == rule) return true;
    }
  }
  return false;
}

const char *written_label(const RowWriter *writer, const WrittenTable *table,
                          const WrittenColumn *column) {
  return label_of_column(writer->labels, table->table, column->column);
}
