#include "pool/copy/markers.h"

#include "pool/store/rows.h"

/* Sets CELL to STEM, the field's suffix and, from 2 on, COUNTER. */
static int write_suffixed(const Field *field, const Value *stem, i64 counter, Cell *cell) {
  Statements *cache = field->owner->statements;
  sqlite3_stmt *stmt;
  TRY(statement_open(cache, SQL("SELECT ?1 || ?2 || iif(?3 > 1, ' ' || ?3, '')"), &stmt));
  sqlite3_bind_int64(stmt, 3, counter);
  int rc = value_bind(stmt, 1, stem);
  if (rc == SQLITE_OK) rc = sqlite3_bind_text(stmt, 2, field->suffix, -1, SQLITE_STATIC);
  if (statement_next(statements_connection(cache), stmt, &rc)) {
    value_clear(&cell->value);
    rc = value_view_column(stmt, 0, &cell->value);
    if (rc == SQLITE_OK) rc = value_keep(&cell->value);
  }
  return statement_close(stmt, rc);
}

static int try_counter(Record *record, const Field *field, const Value *stem, i64 counter,
                       bool *taken) {
  const Declaration *declaration = &field->owner->declaration;
  TRY(write_suffixed(field, stem, counter, &record->cells[field->index]));
  Ref duplicate = 0;
  for (int i = 0; i < declaration->keys.count && !duplicate; i++) {
    const UniqueKey *key = &declaration->keys.at[i];
    if (key_has_field(key, field)) TRY(rows_find_duplicate(key, record, 0, &duplicate));
  }
  *taken = duplicate != 0;
  return SQLITE_OK;
}

/*
** Takes the lowest free counter among the first few. Beyond those it doubles and then halves, so
** that a template's ten-thousandth copy costs a few dozen lookups; it may then pass over a gap.
*/
static int choose_counter(Record *record, const Field *field, const Value *stem) {
  enum { ONE_BY_ONE = 16 };
  i64 last_taken = 0, first_free = 1;
  for (bool taken; first_free < (i64)1 << 40;
       first_free += first_free < ONE_BY_ONE ? 1 : first_free) {
    TRY(try_counter(record, field, stem, first_free, &taken));
    if (!taken) break;
    last_taken = first_free;
  }
  while (first_free - last_taken > 1) {
    i64 middle = (last_taken + first_free) / 2;
    bool taken;
    TRY(try_counter(record, field, stem, middle, &taken));
    *(taken ? &last_taken : &first_free) = middle;
  }
  return write_suffixed(field, stem, first_free, &record->cells[field->index]);
}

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

/* The values that get a suffix move to STEMS. */
static int apply_to_cells(Record *record, const CopyOptions *options, const Record *set,
                          Record *stems) {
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
      if (!stems->cells) TRY(record_init(stems, type));
      cell_move(&stems->cells[i], cell);
      TRY(write_suffixed(type->fields[i], &stems->cells[i].value, 1, cell));
    }
  }
  return SQLITE_OK;
}

int markers_apply(Record *record, const CopyOptions *options, const Record *set) {
  Record stems = {0};
  int rc = apply_to_cells(record, options, set, &stems);
  /* Counters come last, since a UNIQUE key may take in other fields that have just changed. */
  for (int i = 0; stems.cells && i < record->type->field_count && rc == SQLITE_OK; i++) {
    const Field *field = record->type->fields[i];
    if (!cell_is_given(&stems.cells[i]) || !field_is_unique(field)) continue;
    rc = choose_counter(record, field, &stems.cells[i].value);
  }
  record_clear(&stems);
  return rc;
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
