#include "base/value.h"

#include "base/memory.h"
#include "base/text.h"

Value value_text(const char *text) {
  if (!text) return value_null();
  return (Value){.type = SQLITE_TEXT, .size = (int)strlen(text), .bytes = text};
}

int value_view(sqlite3_value *source, Value *value) {
  *value = (Value){.type = (uint8_t)sqlite3_value_type(source)};
  switch (value->type) {
  case SQLITE_INTEGER: value->integer = sqlite3_value_int64(source); return SQLITE_OK;
  case SQLITE_FLOAT: value->real = sqlite3_value_double(source); return SQLITE_OK;
  case SQLITE_TEXT:
    value->json = sqlite3_value_subtype(source) == JSON_SUBTYPE;
    value->bytes = (const char *)sqlite3_value_text(source);
    value->size = sqlite3_value_bytes(source);
    break;
  case SQLITE_BLOB:
    value->size = sqlite3_value_bytes(source);
    value->bytes = value->size ? sqlite3_value_blob(source) : "";
    break;
  default: return SQLITE_OK;
  }
  if (value->bytes) return SQLITE_OK;
  *value = (Value){0};
  return SQLITE_NOMEM;
}

int value_view_column(sqlite3_stmt *stmt, int column, Value *value) {
  /* The value is "unprotected", but we only ever run under the connection's mutex. */
  return value_view(sqlite3_column_value(stmt, column), value);
}

int value_keep(Value *value) {
  if (!value_has_bytes(value) || value->owned) return SQLITE_OK;
  char *bytes = sqlite3_malloc64((sqlite3_uint64)value->size + 1);
  if (!bytes) {
    *value = (Value){0};
    return SQLITE_NOMEM;
  }
  memcpy(bytes, value->bytes, (size_t)value->size);
  bytes[value->size] = 0;
  value->bytes = bytes;
  value->owned = true;
  return SQLITE_OK;
}

int value_from_str(sqlite3_str *str, Value *value) {
  int size = sqlite3_str_length(str);
  char *text;
  *value = (Value){0};
  TRY(memory_finish_text(str, &text));
  *value = (Value){.type = SQLITE_TEXT, .owned = true, .size = size, .bytes = text};
  return SQLITE_OK;
}

void value_clear(Value *value) {
  if (value->owned) sqlite3_free((char *)value->bytes);
  *value = (Value){0};
}

int value_bind(sqlite3_stmt *stmt, int parameter, const Value *value) {
  switch (value->type) {
  case SQLITE_INTEGER: return sqlite3_bind_int64(stmt, parameter, value->integer);
  case SQLITE_FLOAT: return sqlite3_bind_double(stmt, parameter, value->real);
  case SQLITE_TEXT: return sqlite3_bind_text(stmt, parameter, value->bytes, value->size, NULL);
  case SQLITE_BLOB: return sqlite3_bind_blob(stmt, parameter, value->bytes, value->size, NULL);
  default: return sqlite3_bind_null(stmt, parameter);
  }
}

void value_result(sqlite3_context *context, Value *value) {
  sqlite3_destructor_type release = value->owned ? sqlite3_free : SQLITE_TRANSIENT;
  switch (value->type) {
  case SQLITE_INTEGER: sqlite3_result_int64(context, value->integer); break;
  case SQLITE_FLOAT: sqlite3_result_double(context, value->real); break;
  case SQLITE_TEXT: {
    /* Given a size, SQLite drops the terminator, and allocates again when it is wanted. */
    bool has_nul = strlen(value->bytes) != (size_t)value->size;
    sqlite3_result_text(context, value->bytes, has_nul ? value->size : -1, release);
    break;
  }
  case SQLITE_BLOB: sqlite3_result_blob(context, value->bytes, value->size, release); break;
  default: sqlite3_result_null(context);
  }
  if (value->json) sqlite3_result_subtype(context, JSON_SUBTYPE);
  *value = (Value){0};
}

bool value_identical(const Value *a, const Value *b) {
  if (value_is_null(a) || value_is_null(b)) return value_is_null(a) && value_is_null(b);
  if (a->type != b->type) return false;
  if (a->type == SQLITE_INTEGER) return a->integer == b->integer;
  if (a->type == SQLITE_FLOAT) return a->real == b->real;
  return a->size == b->size && memcmp(a->bytes, b->bytes, (size_t)a->size) == 0;
}

static bool decimal_whole_number(const char *text, int size, i64 *integer) {
  static const char spaces[] = " \t\r\n";
  const char *c = text + strspn(text, spaces);
  bool negative = *c == '-';
  if (negative || *c == '+') c++;
  size_t digits = strspn(c, "0123456789");
  if (digits == 0 || digits > 18) return false;
  for (*integer = 0; digits > 0; digits--)
    *integer = *integer * 10 + (*c++ - '0');
  if (negative) *integer = -*integer;
  if (*c == '.') c += 1 + strspn(c + 1, "0");
  return c + strspn(c, spaces) == text + size;
}

bool value_whole_number(const Value *value, i64 *integer) {
  switch (value->type) {
  case SQLITE_INTEGER: *integer = value->integer; return true;
  case SQLITE_FLOAT:
    if (!(value->real > -9e18 && value->real < 9e18)) return false;
    *integer = (i64)value->real;
    return (double)*integer == value->real;
  case SQLITE_TEXT: return decimal_whole_number(value->bytes, value->size, integer);
  default: return false;
  }
}

const char *value_label(const Value *value, ValueLabel *label) {
  enum { SHOWN_BYTES = 45 };
  char *text = label->text;
  int room = sizeof label->text;
  switch (value->type) {
  case SQLITE_INTEGER: return sqlite3_snprintf(room, text, "%lld", value->integer);
  case SQLITE_FLOAT: return sqlite3_snprintf(room, text, "%!.15g", value->real);
  case SQLITE_BLOB: return sqlite3_snprintf(room, text, "a BLOB of %d bytes", value->size);
  case SQLITE_TEXT: {
    int shown = text_cut(value->bytes, value->size, SHOWN_BYTES);
    return sqlite3_snprintf(room, text, "'%.*q%s'", shown, value->bytes,
                            shown < value->size ? "..." : "");
  }
  default: return "NULL";
  }
}
