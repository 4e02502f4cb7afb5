#include "rows/write/advice.h"

#include "rows/rules/labels.h"
#include "rows/write/uuid.h"

static const char *rule_that_suits(const RowWriter *writer, const WrittenTable *table,
                                   const WrittenColumn *column) {
  if (column->rules->is_linked) return "\"null\"";
  RowTuple first = {0};
  int rc = selection_read(writer->selection, table->originals, rows_to_copy(table)->at[0],
                          READ_VALUES, &first);
  writer->labels->arena.failed |= rc == SQLITE_NOMEM;
  Value sample = rc == SQLITE_OK ? original_in(&first, column) : value_null();
  bool is_uuid = sample.type == SQLITE_BLOB || value_is_uuid_text(&sample);
  row_tuple_clear(&first);
  if (sample.type == SQLITE_INTEGER || sample.type == SQLITE_FLOAT) return "\"next\"";
  if (column->column->default_varies && column->rule != COLUMN_DEFAULT) return "\"default\"";
  if ((table->key.count == 1 && column->column->in_key) || is_uuid) return "\"uuid\"";
  return "{\"suffix\": \" copy\"}";
}

const char *advise_rule(const RowWriter *writer, const WrittenTable *table,
                        const WrittenColumn *column) {
  const char *name = label_as_json(writer->labels, written_label(writer, table, column));
  return arena_format(&writer->labels->arena, "%s: %s", name,
                      rule_that_suits(writer, table, column));
}

const char *advise_options(const RowWriter *writer, const WrittenTable *table,
                           const WrittenColumn *column) {
  Labels *labels = writer->labels;
  const IndexList *rows = rows_to_copy(table);
  bool must_refer =
      column->rules->is_linked && (column->column->not_null || column->column->in_key);
  const char *advice =
      must_refer
          ? arena_format(&labels->arena, "{\"parents\": [%s]}",
                         label_as_json(labels, written_label(writer, table, column)))
          : arena_format(&labels->arena, "{\"columns\": {%s}}", advise_rule(writer, table, column));
  if (rows->count > 1 || !row_is_root(table, rows->at[0])) return advice;
  return arena_format(&labels->arena, "{\"set\": {%s: ...}} or %s",
                      label_as_json(labels, column->column->name), advice);
}

const char *advise_link(const RowWriter *writer, const WrittenLink *link) {
  return label_as_json(writer->labels, label_of_link(writer->labels, link->link));
}
