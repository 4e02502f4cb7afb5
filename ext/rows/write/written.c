#include "rows/write/written.h"

#include "rows/rules/labels.h"

/* The destination's table for the rows of SOURCE. It has the same columns, in the same order. */
static int find_destination_table(RowWriter *writer, const Table *source, const Table **table) {
  const RowSchema *schema = writer->database->schema;
  *table = row_schema_table(schema, source->name);
  if (*table == source) return SQLITE_OK;
  if (*table) TRY(row_schema_require_table(schema, *table));
  bool is_alike = *table && (*table)->column_count == source->column_count;
  for (int i = 0; is_alike && i < source->column_count; i++)
    is_alike = sqlite3_stricmp((*table)->columns[i].name, source->columns[i].name) == 0;
  if (is_alike) return SQLITE_OK;
  return fail(writer->connection, "%s has no table %s with the same columns", schema->name,
              source->name);
}

static int find_written_columns(RowWriter *writer, const WrittenTable *table, const ColumnSet *set,
                                WrittenColumns *written) {
  *written =
      (WrittenColumns){set->count, arena_zeroed(&writer->arena, set->count, sizeof *written->at)};
  if (!written->at) return SQLITE_NOMEM;
  for (int i = 0; i < set->count; i++)
    written->at[i] = &table->columns[set->at[i]->number];
  return SQLITE_OK;
}

static int add_written_table(RowWriter *writer, const TableRules *rules,
                             const SelectedTable *originals) {
  const Table *source = rules->table;
  WrittenTable *table = writer->tables_end++;
  TRY(find_destination_table(writer, source, &table->table));
  table->originals = originals;
  table->columns = arena_zeroed(&writer->arena, source->column_count, sizeof *table->columns);
  table->is_placed = arena_zeroed(&writer->arena, originals->rows.count, sizeof *table->is_placed);
  if (!table->columns || !table->is_placed) return SQLITE_NOMEM;
  table->columns_end = table->columns + source->column_count;
  for (int i = 0; i < source->column_count; i++) {
    table->columns[i] = (WrittenColumn){.column = &table->table->columns[i],
                                        .rules = &rules->columns[i],
                                        .position = row_tuple_position(source, &source->columns[i]),
                                        .rule = rules->columns[i].rule,
                                        .slot = -1};
    table->has_set |= rules->columns[i].set.type != VALUE_ABSENT;
  }
  writer->fires_triggers |= table->table->has_triggers && originals->order.count > 0;
  TRY(find_written_columns(writer, table, &table->table->key, &table->key));
  return find_written_columns(writer, table, &table->table->identity, &table->identity);
}

static WrittenTable *written_table_of(const RowWriter *writer, const SelectedTable *originals) {
  WrittenTable *table = writer->tables;
  while (table < writer->tables_end && table->originals != originals)
    table++;
  assert(table < writer->tables_end);
  return table;
}

static int add_written_link(RowWriter *writer, const RowSelection *selection,
                            const TableLink *link) {
  WrittenLink *written = writer->links_end++;
  *written = (WrittenLink){link, selection->targets[link->number]};
  written->child = written_table_of(writer, selected_table(selection, link->child));
  WrittenLink **end = &written->child->links;
  while (*end)
    end = &(*end)->sibling;
  *end = written;
  TRY(find_written_columns(writer, written->child, &link->from, &written->from));
  if (!link->parent->is_taken) return SQLITE_OK;
  written->parent = written_table_of(writer, selected_table(selection, link->parent));
  if (rows_to_copy(written->parent)->count == 0) return SQLITE_OK;
  return find_written_columns(writer, written->parent, &link->to, &written->to);
}

int row_writer_start(RowWriter *writer, const RowDestination *destination,
                     const RowSelection *selection) {
  const RowRules *rules = selection->rules;
  *writer = (RowWriter){destination->database->connection, destination->database,
                        destination->atomic_target, rules->labels};
  int table_count = 0, link_count = 0;
  for (const TableRules *table = rules->root; table; table = table->next_taken)
    table_count++;
  for (int i = 0; i < rules->link_count; i++)
    link_count += selection->targets[i] != NULL;
  writer->tables = writer->tables_end =
      arena_zeroed(&writer->arena, table_count, sizeof(WrittenTable));
  writer->links = writer->links_end = arena_zeroed(&writer->arena, link_count, sizeof(WrittenLink));
  if (!writer->tables || !writer->links) return SQLITE_NOMEM;
  for (const TableRules *table = rules->root; table; table = table->next_taken)
    TRY(add_written_table(writer, table, selected_table(selection, table)));
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (selection->targets[link->number]) TRY(add_written_link(writer, selection, link));
  }
  return SQLITE_OK;
}

void row_writer_clear(RowWriter *writer) {
  for (WrittenLink *link = writer->links; link != writer->links_end; link++)
    index_list_clear(&link->to_repoint);
  tuples_clear(&writer->bytes);
  arena_clear(&writer->arena);
}

const char *written_label(const RowWriter *writer, const WrittenTable *table,
                          const WrittenColumn *column) {
  return label_of_column(writer->labels, table->table, column->column);
}
