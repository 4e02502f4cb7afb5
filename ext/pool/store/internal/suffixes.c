#include "pool/store/internal/suffixes.h"

#include "base/suffix.h"
#include "pool/store/internal/rows.h"

typedef struct CounterSearch {
  Record *row; /* that is to be inserted */
  const Field *field;
  const Value *name; /* the field's value without a counter */
} CounterSearch;

static int put_counter(const CounterSearch *search, i64 counter) {
  Value *value = &search->row->cells[search->field->index].value;
  Value no_suffix = value_text("");
  value_clear(value);
  return suffix_join(search->name, &no_suffix, counter, value);
}

static int suffixed_value_is_taken(void *argument, i64 counter, bool *taken) {
  const CounterSearch *search = argument;
  const Declaration *declaration = &search->field->owner->declaration;
  TRY(put_counter(search, counter));
  Ref duplicate = 0;
  for (int i = 0; i < declaration->keys.count && !duplicate; i++) {
    const UniqueKey *key = &declaration->keys.at[i];
    if (!key_has_field(key, search->field)) continue;
    TRY(rows_find_duplicate(key, search->row, 0, &duplicate));
  }
  *taken = duplicate != 0;
  return SQLITE_OK;
}

/* Whether a UNIQUE key of FIELD has another field that ROW leaves to its DEFAULT. */
static bool key_needs_default(const Field *field, const Record *row) {
  const Declaration *declaration = &field->owner->declaration;
  for (int i = 0; i < declaration->keys.count; i++) {
    const UniqueKey *key = &declaration->keys.at[i];
    for (int j = 0; j < key->count; j++) {
      const Field *other = key->at[j].field;
      bool is_defaulted = other->has_default && !cell_is_given(&row->cells[other->index]);
      if (is_defaulted && key_has_field(key, field)) return true;
    }
  }
  return false;
}

/* ROW starts as a view of RECORD's values, and gains the DEFAULTs and the counters. */
static int insert_with_counters(const Pool *level, Ref ref, const Record *record, bool held,
                                Record *row) {
  for (int i = 0; i < record->unique_suffixed.count; i++) {
    const Field *field = record->type->fields[record->unique_suffixed.at[i]];
    if (field->owner != level || !key_needs_default(field, row)) continue;
    bool inserted;
    TRY(rows_insert_or_read_defaults(level, ref, row, held, &inserted));
    if (inserted) return SQLITE_OK;
    break;
  }
  for (int i = 0; i < record->unique_suffixed.count; i++) {
    const Field *field = record->type->fields[record->unique_suffixed.at[i]];
    if (field->owner != level) continue;
    CounterSearch search = {row, field, &record->cells[field->index].value};
    i64 counter;
    TRY(suffix_find_counter(suffixed_value_is_taken, &search, &counter));
    TRY(put_counter(&search, counter));
  }
  return rows_insert(level, ref, row, held);
}

int suffixes_insert_row(const Pool *level, Ref ref, const Record *record, bool held) {
  if (record->unique_suffixed.count == 0) return rows_insert(level, ref, record, held);
  Record row;
  TRY(record_init(&row, record->type));
  for (int i = 0; i < record->type->field_count; i++)
    row.cells[i].value = value_borrow(&record->cells[i].value);
  int rc = insert_with_counters(level, ref, record, held, &row);
  record_clear(&row);
  return rc;
}
