#include "base/json_read.h"

#include "base/json_statement.h"
#include "base/memory.h"
#include "base/text.h"

static JsonKind json_kind_named(const char *type) {
  if (strcmp(type, "array") == 0) return JSON_ARRAY;
  if (strcmp(type, "object") == 0) return JSON_OBJECT;
  return strcmp(type, "true") == 0 || strcmp(type, "false") == 0 ? JSON_BOOLEAN : JSON_SCALAR;
}

/* Before 3.45, SQLite ends a string at an escaped NUL and drops the rest without a word. */
static bool json_would_be_cut(const Value *document) {
  if (sqlite3_libversion_number() >= 3045000 || !value_has_bytes(document)) return false;
  const char *end = document->bytes + document->size;
  for (const char *c = document->bytes; end - c >= 6; c += 2) {
    c = memchr(c, '\\', (size_t)(end - c - 5));
    if (!c) break;
    if (memcmp(c, "\\u0000", 6) == 0) return true;
  }
  return false;
}

static int json_check_uncut(Connection *connection, const Value *document, const char *what) {
  if (!json_would_be_cut(document)) return SQLITE_OK;
  return fail(connection, "%s: \\u0000 in JSON needs SQLite 3.45 or newer", what);
}

/* Passes on RC, the result of parsing DOCUMENT. */
static int json_explain(Connection *connection, const Value *document, const char *what, int rc) {
  if (rc != SQLITE_ERROR) return rc;
  ValueLabel label;
  Value shown = value_borrow(document); /* readfile() gives a BLOB */
  if (shown.type == SQLITE_BLOB && text_is_utf8(shown.bytes, shown.size)) shown.type = SQLITE_TEXT;
  return fail(connection, "%s: malformed JSON: %s", what, value_label(&shown, &label));
}

int json_kind(Connection *connection, const Value *document, const char *what, JsonKind *kind) {
  *kind = JSON_SCALAR;
  TRY(json_check_uncut(connection, document, what));
  sqlite3_stmt *stmt;
  TRY(statement_open(connection->statements, SQL("SELECT coalesce(json_type(?1), '')"), &stmt));
  int rc = value_bind(stmt, 1, document);
  Value type = {0};
  if (json_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, &type);
  if (type.type == SQLITE_TEXT) *kind = json_kind_named(type.bytes);
  return statement_close(stmt, json_explain(connection, document, what, rc));
}

static int json_member(sqlite3_stmt *stmt, JsonMember *member) {
  Value type;
  TRY(value_view_column(stmt, 0, &member->key));
  TRY(value_view_column(stmt, 1, &member->value));
  TRY(value_view_column(stmt, 2, &type));
  member->kind = type.type == SQLITE_TEXT ? json_kind_named(type.bytes) : JSON_SCALAR;
  member->value.json = member->kind == JSON_ARRAY || member->kind == JSON_OBJECT;
  return SQLITE_OK;
}

static int json_refuse(Connection *connection, const Value *document, JsonKind kind,
                       const char *what) {
  ValueLabel label;
  return fail(connection, "%s must be a JSON %s, not %s", what,
              kind == JSON_ARRAY ? "array" : "object", value_label(document, &label));
}

int json_expect(Connection *connection, const Value *document, JsonKind kind, const char *what) {
  JsonKind found;
  TRY(json_kind(connection, document, what, &found));
  return found == kind ? SQLITE_OK : json_refuse(connection, document, kind, what);
}

static int json_select(Connection *connection, const Sql *sql, const Value *document,
                       Value *value) {
  sqlite3_stmt *stmt;
  *value = (Value){0};
  TRY(json_table_open(connection, sql, &stmt));
  int rc = value_bind(stmt, 1, document);
  if (json_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, value);
  value->json = false;
  if (rc == SQLITE_OK) rc = value_keep(value);
  return statement_close(stmt, rc);
}

int json_scalar(Connection *connection, const Value *document, Value *value) {
  return json_select(connection, SQL("SELECT json_extract(?1, '$')"), document, value);
}

int json_count_descendants(Connection *connection, const Value *document, int *count) {
  Value result;
  TRY(json_select(connection, SQL("SELECT count(*) - 1 FROM json_tree(?1)"), document, &result));
  *count = (int)result.integer;
  return SQLITE_OK;
}

int json_visit_tree(Connection *connection, const Value *document, JsonNodeVisitor *visitor,
                    void *context) {
  sqlite3_stmt *stmt;
  TRY(json_table_open(connection, SQL("SELECT key, atom, type, id, parent FROM json_tree(?1)"),
                      &stmt));
  int rc = value_bind(stmt, 1, document);
  while (json_next(connection, stmt, &rc)) {
    JsonNode node = {.id = sqlite3_column_int64(stmt, 3), .parent = sqlite3_column_int64(stmt, 4)};
    rc = json_member(stmt, &node.member);
    if (rc == SQLITE_OK) rc = visitor(context, &node);
  }
  return statement_close(stmt, rc);
}

enum { TREE_KEY, TREE_ATOM, TREE_TYPE, TREE_PARENT };

/*
** As value_view, but short text is copied to BUFFER. That spares the
** allocation with which SQLite would add a NUL. Asking for its size has made it UTF-8.
*/
static int json_view_in(char *buffer, sqlite3_value *source, Value *value) {
  if (sqlite3_value_type(source) != SQLITE_TEXT) return value_view(source, value);
  int size = sqlite3_value_bytes(source);
  if (size == 0 || size >= JSON_SHORT_TEXT) return value_view(source, value);
  memcpy(buffer, sqlite3_value_blob(source), (size_t)size);
  buffer[size] = 0;
  *value = (Value){.type = SQLITE_TEXT, .size = size, .bytes = buffer};
  return SQLITE_OK;
}

static int json_stream_read(JsonStream *stream) {
  JsonMember *member = &stream->member;
  Value *atom = &member->value, type;
  TRY(json_view_in(stream->key, sqlite3_column_value(stream->stmt, TREE_KEY), &member->key));
  TRY(json_view_in(stream->atom, sqlite3_column_value(stream->stmt, TREE_ATOM), atom));
  member->kind = JSON_SCALAR;
  bool may_be_boolean = atom->type == SQLITE_INTEGER && (atom->integer == 0 || atom->integer == 1);
  if (atom->type != SQLITE_NULL && !may_be_boolean) return SQLITE_OK;
  TRY(json_view_in(stream->atom, sqlite3_column_value(stream->stmt, TREE_TYPE), &type));
  member->kind = type.type == SQLITE_TEXT ? json_kind_named(type.bytes) : JSON_SCALAR;
  if (member->kind == JSON_ARRAY) *atom = value_text("[...]");
  if (member->kind == JSON_OBJECT) *atom = value_text("{...}");
  return SQLITE_OK;
}

int json_stream_open(Connection *connection, const Value *document, const char *what,
                     JsonStream *stream) {
  *stream = (JsonStream){connection, .parent = -1};
  TRY(json_check_uncut(connection, document, what));
  TRY(json_table_open(connection, SQL("SELECT key, atom, type, parent FROM json_tree(?1)"),
                      &stream->stmt));
  int rc = value_bind(stream->stmt, 1, document);
  if (json_next(connection, stream->stmt, &rc)) return json_stream_read(stream);
  return json_explain(connection, document, what, rc);
}

int json_stream_close(JsonStream *stream, int rc) {
  return statement_close(stream->stmt, rc);
}

/*
** Ids rise along the text, and a container's members follow it directly. So the first row whose
** parent has a higher id than the container's parent gives the container's own id.
*/
int json_stream_visit(JsonStream *stream, JsonKind kind, const char *what, JsonVisitor *visitor,
                      void *context) {
  Connection *connection = stream->connection;
  assert(!stream->is_ahead);
  if (stream->member.kind != kind)
    return json_refuse(connection, &stream->member.value, kind, what);
  i64 outer = stream->parent, container = -1;
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK) {
    if (!stream->is_ahead) {
      bool has_row = json_next(connection, stream->stmt, &rc);
      stream->parent = has_row ? sqlite3_column_int64(stream->stmt, TREE_PARENT) : -1;
    }
    stream->is_ahead = stream->parent <= outer;
    if (stream->is_ahead) break;
    if (container < 0) container = stream->parent;
    if (stream->parent != container) continue;
    rc = json_stream_read(stream);
    if (rc == SQLITE_OK) rc = visitor(context, &stream->member);
  }
  return rc;
}

int json_visit(Connection *connection, const Value *document, JsonKind kind, const char *what,
               JsonVisitor *visitor, void *context) {
  TRY(json_expect(connection, document, kind, what));
  sqlite3_stmt *stmt;
  TRY(json_table_open(connection, SQL("SELECT key, value, type FROM json_each(?1)"), &stmt));
  int rc = value_bind(stmt, 1, document);
  while (json_next(connection, stmt, &rc)) {
    JsonMember member;
    rc = json_member(stmt, &member);
    if (rc == SQLITE_OK) rc = visitor(context, &member);
  }
  return statement_close(stmt, rc);
}

int json_visit_member(Connection *connection, const JsonMember *member, JsonKind kind,
                      const char *what, JsonVisitor *visitor, void *context) {
  if (member->value.type == VALUE_ABSENT) return fail(connection, "%s is missing", what);
  if (member->kind != kind) return json_refuse(connection, &member->value, kind, what);
  return json_visit(connection, &member->value, kind, what, visitor, context);
}

int json_visit_list(Connection *connection, const JsonMember *list, JsonVisitor *visitor,
                    void *context) {
  if (list->kind != JSON_ARRAY) return visitor(context, list);
  return json_visit(connection, &list->value, JSON_ARRAY, "a list", visitor, context);
}

static int hex_digit(char c) {
  return (c & 0xf) + (c > '9' ? 9 : 0);
}

int json_decode_hex(Connection *connection, const Value *hex, Value *blob) {
  if (hex->type != SQLITE_TEXT || hex->size % 2 != 0 ||
      strspn(hex->bytes, "0123456789abcdefABCDEF") != (size_t)hex->size) {
    ValueLabel label;
    return fail(connection, "%s is not pairs of hexadecimal digits", value_label(hex, &label));
  }
  char *bytes = memory_zeroed(hex->size / 2 + 1, 1);
  if (!bytes) return SQLITE_NOMEM;
  for (int i = 0; i < hex->size; i += 2) {
    bytes[i / 2] = (char)(hex_digit(hex->bytes[i]) << 4 | hex_digit(hex->bytes[i + 1]));
  }
  *blob = (Value){.type = SQLITE_BLOB, .owned = true, .size = hex->size / 2, .bytes = bytes};
  return SQLITE_OK;
}

int json_unwrap_blob(Connection *connection, Value *value) {
  if (value->type != SQLITE_TEXT || !strstr(value->bytes, "\"$blob\"")) return SQLITE_OK;
  sqlite3_stmt *stmt;
  TRY(json_table_open(connection,
                      SQL("SELECT max(value) FROM json_each(iif(json_valid(?1), ?1, '{}'))"
                          " HAVING count(*) = 1 AND max(key) = '$blob'"),
                      &stmt));
  Value hex, blob = {0};
  int rc = value_bind(stmt, 1, value);
  if (json_next(connection, stmt, &rc)) {
    rc = value_view_column(stmt, 0, &hex);
    if (rc == SQLITE_OK) rc = json_decode_hex(connection, &hex, &blob);
  }
  statement_close(stmt, rc);
  if (blob.type == SQLITE_BLOB) {
    value_clear(value);
    *value = blob;
  }
  return rc;
}
