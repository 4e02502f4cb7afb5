#include "pool/graph/format.h"

#include <math.h>

#include "base/json_write.h"
#include "base/text.h"
#include "pool/schema/edge_role.h"

const char *format_field_kind(const Field *field) {
  if (field->kind == FIELD_VALUE) return "VALUE";
  if (field->kind == FIELD_WEAK) return field->list ? "WEAK[]" : "WEAK";
  return field->list ? "REF[]" : "REF";
}

const char *format_override_kind(OverrideKind kind) {
  static const char *const names[] = {
      [OVERRIDE_FIELD] = "field",     [OVERRIDE_KEY] = "key",   [OVERRIDE_ADDED] = "added",
      [OVERRIDE_REMOVED] = "removed", [OVERRIDE_TYPE] = "type", [OVERRIDE_LOCAL] = "local",
      [OVERRIDE_DELETED] = "deleted", [OVERRIDE_KEEP] = "keep", [OVERRIDE_NULL] = "null",
      [OVERRIDE_MAPPED] = "map"};
  assert(kind >= OVERRIDE_FIELD && kind <= OVERRIDE_MAPPED);
  return names[kind];
}

const char *format_obstacle(const Pool *pool) {
  if (pool->copy == COPY_FIELDS) return NULL;
  if (!pool_is_shared(pool)) return pool_copy_obstacle(pool);
  for (int i = 0; i < pool->field_count; i++) {
    if (pool->fields[i]->handle) return "owns a HANDLE";
  }
  return pool->has_finalizer ? "has a finalizer" : NULL;
}

/*
** Whether REAL is surely exact in 15 decimal digits: a whole number below 1e15, or a multiple of
** 1/1024 below 1e5. Parsers round other decimals in their own ways, and so do versions of SQLite.
*/
static bool real_is_plain(double real) {
  if (!(real > -1e15 && real < 1e15)) return false;
  double whole = real > -1e5 && real < 1e5 ? real * 1024 : real;
  return whole == (double)(i64)whole && (real != 0 || !signbit(real));
}

int format_write_value(Connection *connection, sqlite3_str *json, const Value *value) {
  if (value->type == SQLITE_FLOAT && real_is_plain(value->real)) {
    sqlite3_str_appendf(json, "%!.15g", value->real);
  } else if (value->type == SQLITE_FLOAT) {
    sqlite3_uint64 bits;
    memcpy(&bits, &value->real, sizeof bits);
    sqlite3_str_appendf(json, "{\"$real\":\"%016llx\"}", bits);
  } else if (value->type == SQLITE_TEXT && (memchr(value->bytes, 0, (size_t)value->size) ||
                                            !text_is_utf8(value->bytes, value->size))) {
    json_write_tagged(json, "$text", value);
  } else {
    return json_write_value(connection, json, value);
  }
  return sqlite3_str_errcode(json);
}

static int real_from_bytes(Connection *connection, Value *value) {
  sqlite3_uint64 bits = 0;
  int size = value->size;
  for (int i = 0; i < size; i++)
    bits = bits << 8 | (unsigned char)value->bytes[i];
  value_clear(value);
  *value = (Value){.type = SQLITE_FLOAT};
  memcpy(&value->real, &bits, sizeof bits);
  if (size == sizeof bits && !isnan(value->real)) return SQLITE_OK;
  return fail(connection, "\"$real\" takes the 16 hexadecimal digits of a number");
}

typedef struct TagReader {
  Connection *connection;
  Value *value;
} TagReader;

/* Reads {"$tag": "hex"}. Returns SQLITE_MISMATCH for an unknown tag, or for a second member. */
static int read_tag(void *context, const JsonMember *member) {
  const TagReader *reader = context;
  const char *tag = member->key.bytes;
  bool is_real = strcmp(tag, "$real") == 0, is_text = strcmp(tag, "$text") == 0;
  if (!is_real && !is_text && strcmp(tag, "$blob") != 0) return SQLITE_MISMATCH;
  if (reader->value->type != VALUE_ABSENT) return SQLITE_MISMATCH;
  TRY(json_decode_hex(reader->connection, &member->value, reader->value));
  if (is_text) reader->value->type = SQLITE_TEXT;
  return is_real ? real_from_bytes(reader->connection, reader->value) : SQLITE_OK;
}

int format_read_value(JsonStream *stream, Value *value) {
  JsonMember member = stream->member;
  *value = (Value){0};
  if (member.kind == JSON_SCALAR || member.kind == JSON_BOOLEAN) {
    *value = member.value;
    return value_keep(value);
  }
  TagReader reader = {stream->connection, value};
  int rc = member.kind == JSON_ARRAY
               ? SQLITE_MISMATCH
               : json_stream_visit(stream, JSON_OBJECT, "it", read_tag, &reader);
  if (rc != SQLITE_MISMATCH && (rc != SQLITE_OK || value->type != VALUE_ABSENT)) return rc;
  return fail(stream->connection, "%s is not a value; an object must be one $real, $text or $blob",
              member.value.bytes);
}
