/* Writes JSON from which every value can be read back exactly. */
#ifndef COPYEXT_BASE_JSON_WRITE_H
#define COPYEXT_BASE_JSON_WRITE_H

#include "base/ref.h"
#include "base/statements.h"
#include "base/value.h"

/* A BLOB is written {"$blob":"hex"}, and text that is marked as JSON goes in as it is. */
int json_write_value(Connection *connection, sqlite3_str *json, const Value *value);

/* Writes KEY and its colon, after a comma if one is due. */
int json_write_key(Connection *connection, sqlite3_str *json, const Value *key);

/* Writes a comma, unless JSON is empty or an array or object has just begun. */
void json_write_comma(sqlite3_str *json);

/* Writes a ref, or null for 0, as the next element of an array. */
void json_write_ref(sqlite3_str *json, Ref ref);

/* Writes REFS as a whole array. */
void json_write_refs(sqlite3_str *json, const RefList *refs);

/* Writes {"TAG":"BYTES in hexadecimal"}. */
void json_write_tagged(sqlite3_str *json, const char *tag, const Value *bytes);

/* Ends JSON and, if RC is SQLITE_OK, makes it a value that is marked as JSON. */
int json_finish(sqlite3_str *json, int rc, Value *document);

/* ROOTS in the form in which a user gave them: a JSON array, or the one ref. */
int json_of_roots(Connection *connection, const RefList *roots, bool is_array, Value *value);

#endif
