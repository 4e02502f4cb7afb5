#include "pool/graph/field_summary.h"

#include "base/json_write.h"
#include "pool/graph/format.h"

/* A view of SPAN, which lacks its NUL until result_rows_add copies it. NULL if SPAN is empty. */
static Value span_value(Span span) {
  return span.size ? (Value){.type = SQLITE_TEXT, .size = span.size, .bytes = span.text}
                   : value_null();
}

static bool is_unique_alone(const Field *field) {
  const KeyList *keys = &field->owner->declaration.keys;
  for (int i = 0; i < keys->count; i++) {
    if (keys->at[i].count == 1 && keys->at[i].at[0].field == field) return true;
  }
  return false;
}

/* Appends each of KEYS that is an item of its own and has FIELD, as it was declared. */
static int write_keys_with_field(sqlite3_str *json, const KeyList *keys, const Field *field) {
  for (int i = 0; i < keys->count; i++) {
    if (keys->at[i].span.size == 0 || !key_has_field(&keys->at[i], field)) continue;
    Value text = span_value(keys->at[i].span);
    json_write_comma(json);
    TRY(json_write_value(pool_connection(field->owner), json, &text));
  }
  return SQLITE_OK;
}

static int keys_with_field(const Field *field, Value *keys) {
  const Declaration *declaration = &field->owner->declaration;
  sqlite3_str *json = sqlite3_str_new(pool_connection(field->owner)->db);
  sqlite3_str_appendchar(json, 1, '[');
  int rc = write_keys_with_field(json, &declaration->keys, field);
  if (rc == SQLITE_OK) rc = write_keys_with_field(json, &declaration->indexes, field);
  sqlite3_str_appendchar(json, 1, ']');
  return json_finish(json, rc, keys);
}

static int add_field_row(const Pool *pool, const Field *field, ResultRows *rows) {
  static const char *const on_copy[] = {[ON_COPY_KEEP] = "keep",
                                        [ON_COPY_NULL] = "null",
                                        [ON_COPY_DEFAULT] = "default",
                                        [ON_COPY_SUFFIX] = "suffix"};
  Value keys;
  TRY(keys_with_field(field, &keys));
  Value row[] = {value_text(pool->name),
                 value_text(field->name),
                 value_integer(field->index),
                 value_text(field->owner->name),
                 value_text(format_field_kind(field)),
                 value_text(field->target ? field->target->name : field->target_name),
                 value_text(field->kind == FIELD_VALUE ? field->type : NULL),
                 span_value(field->default_span),
                 span_value(field->markers_span),
                 value_integer(field->not_null),
                 value_integer(is_unique_alone(field)),
                 value_integer(field->indexed),
                 value_text(field->collation),
                 value_integer(field->handle),
                 value_text(field->inverse_name ? NULL : on_copy[field->on_copy]),
                 value_text(field->suffix),
                 value_text(!field->clears_dead ? NULL
                            : field->list       ? "drop"
                                                : "null"),
                 value_text(field->inverse_of ? field->inverse_of->name : field->inverse_name),
                 value_borrow(&keys)};
  assert(COUNT_OF(row) == rows->width);
  int rc = result_rows_add(rows, row);
  value_clear(&keys);
  return rc;
}

int summarize_fields(const Pool *pool, ResultRows *rows) {
  for (int i = 0; !pool->dynamic && i < pool->field_count; i++)
    TRY(add_field_row(pool, pool->fields[i], rows));
  return SQLITE_OK;
}
