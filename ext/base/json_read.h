/* Reads one level of a JSON document. SQLite does the parsing. */
#ifndef COPYEXT_BASE_JSON_READ_H
#define COPYEXT_BASE_JSON_READ_H

#include "base/statements.h"
#include "base/value.h"

typedef enum JsonKind { JSON_SCALAR, JSON_BOOLEAN, JSON_ARRAY, JSON_OBJECT } JsonKind;

/* Its values are views, good until the visitor returns. */
typedef struct JsonMember {
  Value key;   /* text in an object, the index in an array */
  Value value; /* a boolean is 0 or 1; an array or object is its text, marked as JSON */
  JsonKind kind;
} JsonMember;

typedef int JsonVisitor(void *context, const JsonMember *member);

/* WHAT names the document in an error: "options", "node.children". */
int json_kind(Connection *connection, const Value *document, const char *what, JsonKind *kind);

/* Visits the members of DOCUMENT in order. It must be of KIND, an array or an object. */
int json_visit(Connection *connection, const Value *document, JsonKind kind, const char *what,
               JsonVisitor *visitor, void *context);

/* If VALUE is the JSON {"$blob":"hex"}, replaces it with that BLOB. */
int json_unwrap_blob(Connection *connection, Value *value);

/* The BLOB that the hexadecimal text HEX spells. */
int json_decode_hex(Connection *connection, const Value *hex, Value *blob);

#endif
