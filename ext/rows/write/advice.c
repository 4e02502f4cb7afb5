#include "rows/write/advice.h"

/* An original whose values show what kind of thing its columns hold. */
typedef struct TypicalRow {
  const SelectedTable *table;
  RowTuple tuple;
  int index;
} TypicalRow;

static Value typical_value(const void *context, const TableColumn *column) {
  const TypicalRow *row = context;
  return row->tuple.at[tuple_position(row->table, column)];
}

/* Reads the first original that has no NULL in COLUMNS, or else the last. */
static int read_typical_row(const RowWriter *writer, const WrittenTable *table,
                            const ColumnSet *columns, TypicalRow *row) {
  const IndexList *rows = rows_to_copy(table);
  assert(rows->count > 0);
  bool has_null = true;
  for (int i = 0; i < rows->count && has_null; i++) {
    row->index = rows->at[i];
    TRY(selection_read(writer->selection, row->table, row->index, READ_VALUES, &row->tuple));
    has_null = false;
    for (int j = 0; j < columns->count; j++)
      has_null |= typical_value(row, columns->at[j]).type == SQLITE_NULL;
  }
  return SQLITE_OK;
}

static bool row_is_under_counterpart(const WrittenTable *table, int row, const ColumnSet *columns) {
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    if (link->link->embedding || column_position(columns, link->link->from.at[0]) < 0) continue;
    int target = link_target(link, row);
    if (target >= 0 && link->parent && link->parent->states[target] == ROW_HAS_COUNTERPART)
      return !row_is_root(table, row);
  }
  return false;
}

/*
** RC is that of finding COLUMNS. A failure leaves the error vague, unless it is for lack of memory.
*/
static Remedy advise_for_columns(const RowWriter *writer, const WrittenTable *table,
                                 ColumnSet columns, const UniqueIndex *unique, int rc) {
  TypicalRow row = {table->originals};
  Collision collision = {table->originals->rules, .original = typical_value, .row = &row};
  if (rc == SQLITE_OK) rc = read_typical_row(writer, table, &columns, &row);
  writer->labels->arena.failed |= rc == SQLITE_NOMEM;
  if (rc == SQLITE_OK) {
    collision.columns = columns;
    collision.unique = unique;
    collision.is_lone_root = rows_to_copy(table)->count == 1 && row_is_root(table, row.index);
    collision.is_pointed_at = row.table->rows.at[row.index].role <= ROW_PARENT;
    collision.is_under_counterpart = row_is_under_counterpart(table, row.index, &columns);
  }
  Remedy remedy = remedy_for_collision(writer->rules, &collision);
  row_tuple_clear(&row.tuple);
  return remedy;
}

Remedy advise_for_column(const RowWriter *writer, const WrittenTable *table,
                         const WrittenColumn *column) {
  const TableColumn *original =
      table_column_named(table->originals->rules->table, column->column->name);
  return advise_for_columns(writer, table, (ColumnSet){original != NULL, &original}, NULL,
                            SQLITE_OK);
}

Remedy advise_for_index(const RowWriter *writer, const WrittenTable *table,
                        const UniqueIndex *unique) {
  ColumnSet columns;
  int rc = remedy_index_columns(writer->rules, table->originals->rules->table,
                                writer->database->schema->name, unique, &columns);
  return advise_for_columns(writer, table, columns, unique, rc);
}

const char *advise_link(const RowWriter *writer, const WrittenLink *link) {
  return label_as_json(writer->labels, label_of_link(writer->labels, link->link));
}
