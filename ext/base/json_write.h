/* Writes JSON from which every value can be read back exactly. */
#ifndef COPYEXT_BASE_JSON_WRITE_H
#define COPYEXT_BASE_JSON_WRITE_H

#include "base/statements.h"
#include "base/value.h"

/* A BLOB is written {"$blob":"hex"}, and text that is marked as JSON goes in as it is. */
int json_write_value(Connection *connection, sqlite3_str *json, const Value *value);

/* Writes KEY and its colon, after a comma if one is due. */
int json_write_key(Connection *connection, sqlite3_str *json, const Value *key);

/* Writes a comma, unless an array or object has just begun. */
void json_write_comma(sqlite3_str *json);

/* Writes a ref, or null for 0, as the next element of an array. */
void json_write_ref(sqlite3_str *json, i64 ref);

/* Writes BYTES as a string of hexadecimal digits. */
void json_write_hex(sqlite3_str *json, const Value *bytes);

/* Ends JSON and, if RC is SQLITE_OK, makes it a value that is marked as JSON. */
int json_finish(sqlite3_str *json, int rc, Value *document);

#endif
