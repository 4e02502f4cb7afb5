#include "rows/write/new_values.h"

#include "base/suffix.h"
#include "rows/write/next.h"
#include "rows/write/random.h"
#include "rows/write/uuid.h"

bool originals_have_type(const WrittenTable *table, const WrittenColumn *column, int type) {
  const IndexList *rows = rows_to_copy(table);
  for (int i = 0; i < rows->count; i++) {
    if (held_original(table, rows->at[i], column).type != type) return false;
  }
  return true;
}

static int make_uuid(RowWriter *writer, const WrittenColumn *column, const Value *original,
                     Value *made) {
  unsigned char bytes[UUID_BYTES];
  UuidText text;
  sqlite3_randomness(sizeof bytes, bytes);
  bool as_blob =
      value_is_null(original) ? column->column->declared_blob : original->type == SQLITE_BLOB;
  *made = uuid_spell(bytes, 4, as_blob, original, &text);
  TRY(value_keep(made));
  return keep_for_row(writer, made);
}

int new_value_affix(RowWriter *writer, const WrittenColumn *column, const Value *original,
                    i64 counter, Value *made) {
  assert(column_has_affix(column));
  const Value *affix = &column->rules->argument;
  *made = *original;
  if (value_is_null(original)) return SQLITE_OK;
  ValueLabel number;
  Value stem = value_has_bytes(original) ? *original : value_text(value_label(original, &number));
  TRY(column->rule == COLUMN_PREFIX ? suffix_join(affix, &stem, counter, made)
                                    : suffix_join(&stem, affix, counter, made));
  made->type = stem.type; /* a BLOB stays a BLOB */
  return keep_for_row(writer, made);
}

static int apply_column_rule(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                             const Value *original, Value *made) {
  switch (column->rule) {
  case COLUMN_VALUE: *made = column->rules->argument; return SQLITE_OK;
  case COLUMN_NEXT: return next_integer(writer, table, row, column, made);
  case COLUMN_UUID: return make_uuid(writer, column, original, made);
  case COLUMN_RANDOM: return random_value_of(writer, original, made);
  case COLUMN_PREFIX:
  case COLUMN_SUFFIX: return new_value_affix(writer, column, original, 1, made);
  case COLUMN_SQL:
    if (column->slot < 0) *made = table->results[column->result];
    return SQLITE_OK;
  default: return SQLITE_OK;
  }
}

int new_value_make(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                   const Value *original, Value *made) {
  assert(column_is_given(table, row, column));
  *made = (Value){0};
  if (column_is_set(table, row, column)) {
    *made = column->rules->set;
  } else {
    TRY(apply_column_rule(writer, table, row, column, original, made));
  }
  return store_value(table, row, column, made);
}
