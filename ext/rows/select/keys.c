#include "rows/select/keys.h"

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
  int rc = tuples_keep(reader->keys, kept);
  value_clear(&part);
  return rc;
}

int key_parse(Connection *connection, const Value *typed, Tuples *keys) {
  KeyReader reader = {connection, keys, memory_zeroed(keys->width, sizeof(Value))};
  if (!reader.values) return SQLITE_NOMEM;
  int rc = keys->key_width == 1
               ? read_key_part(&reader, &(JsonMember){.value = *typed})
               : json_visit(connection, typed, JSON_ARRAY, "the key", read_key_part, &reader);
  if (rc == SQLITE_ERROR || (rc == SQLITE_OK && reader.count != keys->key_width)) {
    ValueLabel label;
    rc = fail(connection, "the key must be a JSON array of %d values, not %s", keys->key_width,
              value_label(typed, &label));
  }
  if (rc == SQLITE_OK) rc = tuples_append(keys, reader.values);
  sqlite3_free(reader.values);
  return rc;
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
