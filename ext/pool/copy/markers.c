#include "pool/copy/markers.h"

#include "base/suffix.h"

/* Appends FIELD's suffix to VALUE, which SQLite first turns into text if it is not. */
static int append_suffix(const Field *field, Value *value) {
  Statements *cache = field->owner->statements;
  Value stem, suffix = value_text(field->suffix), joined = {0};
  sqlite3_stmt *stmt;
  TRY(statement_open(cache, SQL("SELECT ?1 || ''"), &stmt));
  int rc = value_bind(stmt, 1, value);
  if (statement_next(statements_connection(cache), stmt, &rc)) {
    rc = value_view_column(stmt, 0, &stem);
    if (rc == SQLITE_OK) rc = suffix_join(&stem, &suffix, 1, &joined);
  }
  statement_close(stmt, rc);
  value_clear(value);
  *value = joined;
  return rc;
}

/* Makes CELL a view of SOURCE, which must outlast it. */
static int borrow_cell(Cell *cell, const Cell *source) {
  cell_clear(cell);
  cell->value = value_borrow(&source->value);
  for (int i = 0; i < source->items.count; i++) {
    Item item = source->items.at[i];
    item.key = value_borrow(&item.key);
    TRY(item_list_add(&cell->items, item));
  }
  return SQLITE_OK;
}

int markers_apply(Record *record, const CopyOptions *options, const Record *set) {
  const Pool *type = record->type;
  for (int i = 0; i < type->field_count; i++) {
    Cell *cell = &record->cells[i];
    OnCopy rule = copy_rule(options, type, type->fields[i]);
    if (set && cell_is_given(&set->cells[i])) {
      TRY(borrow_cell(cell, &set->cells[i]));
    } else if (rule == ON_COPY_NULL || rule == ON_COPY_DEFAULT) {
      cell_clear(cell);
      if (rule == ON_COPY_NULL) cell->value = value_null();
    } else if (rule == ON_COPY_SUFFIX && !value_is_null(&cell->value)) {
      TRY(append_suffix(type->fields[i], &cell->value));
      if (field_is_unique(type->fields[i])) TRY(index_list_add(&record->unique_suffixed, i));
    }
  }
  return SQLITE_OK;
}

int markers_explain(Connection *connection, int rc) {
  if (rc == SQLITE_CONSTRAINT_UNIQUE && connection->error) {
    error_set(connection, "%s; mark the field ON COPY DEFAULT, ON COPY NULL or ON COPY SUFFIX",
              connection->error);
  } else if (rc == SQLITE_CONSTRAINT_NOTNULL && connection->error) {
    error_set(
        connection,
        "%s; in a copy, a dead ref or a weak one that leaves the graph becomes NULL unless its "
        "field is ON COPY KEEP",
        connection->error);
  }
  return rc;
}
