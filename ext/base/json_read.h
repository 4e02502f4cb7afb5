/* Reads a JSON document. SQLite does the parsing. */
#ifndef COPYEXT_BASE_JSON_READ_H
#define COPYEXT_BASE_JSON_READ_H

#include "base/statements.h"
#include "base/value.h"

typedef enum JsonKind { JSON_SCALAR, JSON_BOOLEAN, JSON_ARRAY, JSON_OBJECT } JsonKind;

/* One member of an array or object. Its values are views, valid until the visitor returns. */
typedef struct JsonMember {
  Value key;   /* text in an object, the index in an array */
  Value value; /* a boolean is 0 or 1; an array or object is its text, marked as JSON */
  JsonKind kind;
} JsonMember;

typedef int JsonVisitor(void *context, const JsonMember *member);

/* Checks DOCUMENT and finds its *KIND. Here and below, WHAT names it in an error: "options". */
int json_kind(Connection *connection, const Value *document, const char *what, JsonKind *kind);

/* Refuses DOCUMENT unless it is of KIND, an array or an object. */
int json_expect(Connection *connection, const Value *document, JsonKind kind, const char *what);

/* The SQL value of a DOCUMENT that is a scalar or a boolean. The caller clears VALUE. */
int json_scalar(Connection *connection, const Value *document, Value *value);

/* Visits the members of DOCUMENT in order. It must be of KIND, an array or an object. */
int json_visit(Connection *connection, const Value *document, JsonKind kind, const char *what,
               JsonVisitor *visitor, void *context);

/* json_visit for a MEMBER of a document. A string is refused even if it spells JSON: "[1]". */
int json_visit_member(Connection *connection, const JsonMember *member, JsonKind kind,
                      const char *what, JsonVisitor *visitor, void *context);

/* Visits the items of LIST if it is an array, and otherwise LIST itself, as a list of one. */
int json_visit_list(Connection *connection, const JsonMember *list, JsonVisitor *visitor,
                    void *context);

/* A view of a function's ARGUMENT as a member, whose text is to be read as a JSON object. */
static inline JsonMember json_object_argument(const Value *argument) {
  return (JsonMember){.value = value_borrow(argument), .kind = JSON_OBJECT};
}

/* A member at any depth. The value of an array or object is NULL. */
typedef struct JsonNode {
  JsonMember member;
  i64 id, parent; /* as in json_tree */
} JsonNode;

typedef int JsonNodeVisitor(void *context, const JsonNode *node);

/* Visits DOCUMENT, which json_kind has accepted, and then all that it contains, as written. */
int json_visit_tree(Connection *connection, const Value *document, JsonNodeVisitor *visitor,
                    void *context);
int json_count_descendants(Connection *connection, const Value *document, int *count);

enum { JSON_SHORT_TEXT = 128 };

/*
** Reads a large document in one parse, where nested calls of json_visit would parse each part again
** at each level. An array or object has the value '[...]' or '{...}'. To enter it, its visitor
** calls json_stream_visit, after which the member is no longer valid. Otherwise it is skipped.
*/
typedef struct JsonStream {
  Connection *connection;
  sqlite3_stmt *stmt;
  JsonMember member; /* the one that is being visited; at first, the whole document */
  i64 parent;        /* the json_tree id of the parent of the statement's row; -1 if none */
  bool is_ahead;     /* that row has yet to be visited or skipped */
  char key[JSON_SHORT_TEXT], atom[JSON_SHORT_TEXT]; /* room for the text of `member` */
} JsonStream;

/* Call json_stream_close whatever the result. It passes RC on. */
int json_stream_open(Connection *connection, const Value *document, const char *what,
                     JsonStream *stream);
int json_stream_close(JsonStream *stream, int rc);

/* As json_visit_member, for the stream's `member`. */
int json_stream_visit(JsonStream *stream, JsonKind kind, const char *what, JsonVisitor *visitor,
                      void *context);

/* If VALUE is the JSON {"$blob":"hex"}, replaces it with that BLOB. */
int json_unwrap_blob(Connection *connection, Value *value);

/* The BLOB that the hexadecimal text HEX spells. */
int json_decode_hex(Connection *connection, const Value *hex, Value *blob);

#endif
