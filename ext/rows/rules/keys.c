#include "rows/rules/keys.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"

typedef struct KeyReader {
  Connection *connection;
  Tuples *keys;
  Value *values;
  int count;
} KeyReader;

static int read_key_part(void *context, const JsonMember *member) {
  KeyReader *reader = context;
  if (reader->count++ >= reader->keys->key_width) return SQLITE_OK;
  Value part = value_borrow(&member->value), *kept = &reader->values[reader->count - 1];
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(reader->connection, &part));
  /* A whole REAL equals that integer, but the two differ once a TEXT column converts them. */
  i64 whole;
  *kept =
      part.type == SQLITE_FLOAT && value_whole_number(&part, &whole) ? value_integer(whole) : part;
  return value_keep(kept); /* which takes over the bytes of a BLOB that was unwrapped */
}

static int read_key(Connection *connection, const Value *typed, bool is_array, Tuples *keys) {
  KeyReader reader = {connection, keys, memory_zeroed(keys->width, sizeof(Value))};
  if (!reader.values) return SQLITE_NOMEM;
  int rc = is_array ? json_visit(connection, typed, JSON_ARRAY, "the key", read_key_part, &reader)
                    : read_key_part(&reader, &(JsonMember){.value = *typed});
  if (rc == SQLITE_ERROR || (rc == SQLITE_OK && reader.count != keys->key_width)) {
    ValueLabel label;
    rc = keys->key_width == 1
             ? fail(connection, "the key must be one value, not %s", value_label(typed, &label))
             : fail(connection, "the key must be a JSON array of %d values, not %s",
                    keys->key_width, value_label(typed, &label));
  }
  if (rc == SQLITE_OK) rc = tuples_append(keys, reader.values);
  for (int i = 0; i < keys->width; i++)
    value_clear(&reader.values[i]);
  sqlite3_free(reader.values);
  return rc;
}

int key_parse(Connection *connection, const Value *typed, Tuples *keys) {
  return read_key(connection, typed, keys->key_width > 1, keys);
}

int key_parse_array(Connection *connection, const Value *typed, Tuples *keys) {
  return read_key(connection, typed, true, keys);
}

int key_format(Connection *connection, const Value *values, int width, Value *key) {
  *key = value_borrow(values);
  if (width == 1) return SQLITE_OK;
  sqlite3_str *json = sqlite3_str_new(connection->db);
  sqlite3_str_appendchar(json, 1, '[');
  int rc = SQLITE_OK;
  for (int i = 0; i < width && rc == SQLITE_OK; i++) {
    json_write_comma(json);
    rc = json_write_value(connection, json, &values[i]);
  }
  sqlite3_str_appendchar(json, 1, ']');
  return json_finish(json, rc, key);
}

int key_format_tuple(Connection *connection, const Tuples *tuples, int index, const int *positions,
                     int width, Value *key) {
  *key = tuples_value(tuples, index, positions ? positions[0] : 0);
  if (width == 1) return SQLITE_OK;
  Value *values = memory_zeroed(width, sizeof *values);
  if (!values) return SQLITE_NOMEM;
  for (int i = 0; i < width; i++)
    values[i] = tuples_value(tuples, index, positions ? positions[i] : i);
  int rc = key_format(connection, values, width, key);
  sqlite3_free(values);
  return rc;
}
