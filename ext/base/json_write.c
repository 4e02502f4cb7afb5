#include "base/json_write.h"

#include <math.h>
#include <stdlib.h>

#include "base/json_read.h"

enum { REAL_TEXT_SIZE = 40 };

void json_write_comma(sqlite3_str *json) {
  int length = sqlite3_str_length(json);
  if (length > 0 && !strchr("[{", sqlite3_str_value(json)[length - 1])) {
    sqlite3_str_appendchar(json, 1, ',');
  }
}

void json_write_ref(sqlite3_str *json, Ref ref) {
  json_write_comma(json);
  sqlite3_str_appendf(json, ref ? "%lld" : "null", ref);
}

void json_write_refs(sqlite3_str *json, const RefList *refs) {
  sqlite3_str_appendchar(json, 1, '[');
  for (int i = 0; i < refs->count; i++)
    json_write_ref(json, refs->at[i]);
  sqlite3_str_appendchar(json, 1, ']');
}

void json_write_tagged(sqlite3_str *json, const char *tag, const Value *bytes) {
  static const char digits[] = "0123456789abcdef";
  sqlite3_str_appendf(json, "{\"%s\":\"", tag);
  for (int i = 0; i < bytes->size; i++) {
    unsigned char byte = (unsigned char)bytes->bytes[i];
    sqlite3_str_append(json, (char[]){digits[byte >> 4], digits[byte & 0xf]}, 2);
  }
  sqlite3_str_appendall(json, "\"}");
}

static int json_write_string(Connection *connection, sqlite3_str *json, const Value *text) {
  sqlite3_stmt *stmt;
  TRY(statement_open(connection->statements, SQL("SELECT json_quote(?1)"), &stmt));
  Value quoted = {0};
  int rc = value_bind(stmt, 1, text);
  if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, &quoted);
  if (quoted.type == SQLITE_TEXT) sqlite3_str_append(json, quoted.bytes, quoted.size);
  return statement_close(stmt, rc);
}

/*
** The double nearest to DIGITS. strtod wants the locale's decimal point, so it is given none:
** "1.5e3" is passed as "15e2".
*/
static double nearest_double(const char *digits) {
  int whole = (int)strcspn(digits, ".");
  assert(digits[whole] == '.'); /* the flag "!" always writes one */
  const char *fraction = digits + whole + 1;
  int places = (int)strcspn(fraction, "e");
  long exponent = fraction[places] ? strtol(fraction + places + 1, NULL, 10) : 0;
  char plain[REAL_TEXT_SIZE];
  sqlite3_snprintf(sizeof plain, plain, "%.*s%.*se%ld", whole, digits, places, fraction,
                   exponent - places);
  return strtod(plain, NULL);
}

/* Whether DIGITS mean REAL both to SQLite's parser and to one that rounds correctly. */
static int json_reads_back(Connection *connection, const char *digits, double real, bool *exact) {
  *exact = false;
  if (nearest_double(digits) != real) return SQLITE_OK;
  Value text = value_text(digits), read;
  TRY(json_scalar(connection, &text, &read));
  *exact = read.type == SQLITE_FLOAT && read.real == real;
  return SQLITE_OK;
}

/* SQLite's own JSON keeps 15 digits. This takes as many as the number needs. */
static int json_write_real(Connection *connection, sqlite3_str *json, double real) {
  if (isinf(real)) {
    sqlite3_str_appendall(json, real < 0 ? "-9e999" : "9e999");
    return SQLITE_OK;
  }
  if (real == 0) {
    sqlite3_str_appendall(json, signbit(real) ? "-0.0" : "0.0");
    return SQLITE_OK;
  }
  char digits[REAL_TEXT_SIZE];
  bool exact = false;
  for (int precision = 15; precision <= 17 && !exact; precision++) {
    sqlite3_snprintf(sizeof digits, digits, "%!.*g", precision, real);
    TRY(json_reads_back(connection, digits, real, &exact));
  }
  if (!exact) sqlite3_snprintf(sizeof digits, digits, "%!.17e", real);
  sqlite3_str_appendall(json, digits);
  return SQLITE_OK;
}

int json_write_value(Connection *connection, sqlite3_str *json, const Value *value) {
  switch (value->type) {
  case SQLITE_INTEGER: sqlite3_str_appendf(json, "%lld", value->integer); break;
  case SQLITE_FLOAT: TRY(json_write_real(connection, json, value->real)); break;
  case SQLITE_TEXT:
    if (value->json) {
      sqlite3_str_append(json, value->bytes, value->size);
    } else {
      TRY(json_write_string(connection, json, value));
    }
    break;
  case SQLITE_BLOB: json_write_tagged(json, "$blob", value); break;
  default: sqlite3_str_appendall(json, "null");
  }
  return sqlite3_str_errcode(json);
}

int json_write_key(Connection *connection, sqlite3_str *json, const Value *key) {
  json_write_comma(json);
  TRY(json_write_string(connection, json, key));
  sqlite3_str_appendchar(json, 1, ':');
  return SQLITE_OK;
}

int json_finish(sqlite3_str *json, int rc, Value *document) {
  int finished = value_from_str(json, document);
  if (rc == SQLITE_OK) rc = finished;
  if (rc != SQLITE_OK) value_clear(document);
  document->json = rc == SQLITE_OK;
  return rc;
}

int json_of_roots(Connection *connection, const RefList *roots, bool is_array, Value *value) {
  assert(is_array || roots->count == 1);
  if (!is_array) {
    *value = ref_value(roots->at[0]);
    return SQLITE_OK;
  }
  sqlite3_str *json = sqlite3_str_new(connection->db);
  json_write_refs(json, roots);
  return json_finish(json, SQLITE_OK, value);
}
