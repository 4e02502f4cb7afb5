/*
** A SQL value. Unlike a sqlite3_value, it can be made by C code.
**
** TEXT or a BLOB either owns its bytes, which value_clear frees, or is a "view" of bytes that
** belong to something else, such as an argument or a row. A view is valid for as long as that is.
*/
#ifndef COPYEXT_BASE_VALUE_H
#define COPYEXT_BASE_VALUE_H

#include "base/sqlite.h"

/* The type of a zeroed Value: nothing was given, which is not the same as NULL. */
enum { VALUE_ABSENT = 0 };

/* The subtype with which SQLite's JSON functions mark their results. */
enum { JSON_SUBTYPE = 'J' };

typedef struct Value {
  uint8_t type; /* SQLITE_INTEGER and the like, or VALUE_ABSENT */
  bool owned;   /* `bytes` is to be freed; otherwise it belongs to whatever was viewed */
  bool json;    /* text that is a JSON document, not a string */
  bool foreign; /* a ref argument that came from another database's pools than the call's */
  int size;     /* of `bytes`, without the NUL */
  union {
    i64 integer;
    double real;
    const char *bytes; /* text is UTF-8, and is followed by a NUL */
  };
} Value;

static inline Value value_null(void) {
  return (Value){.type = SQLITE_NULL};
}

static inline Value value_integer(i64 integer) {
  return (Value){.type = SQLITE_INTEGER, .integer = integer};
}

static inline bool value_is_null(const Value *value) {
  return value->type == SQLITE_NULL || value->type == VALUE_ABSENT;
}

static inline bool value_has_bytes(const Value *value) {
  return value->type == SQLITE_TEXT || value->type == SQLITE_BLOB;
}

/* A view of VALUE, good for as long as VALUE is. */
static inline Value value_borrow(const Value *value) {
  Value view = *value;
  view.owned = false;
  return view;
}

/* A view of TEXT; NULL if TEXT is. */
Value value_text(const char *text);

/* These make views, which are valid until the function returns or STMT moves on. */
int value_view(sqlite3_value *source, Value *value);
int value_view_column(sqlite3_stmt *stmt, int column, Value *value);

/* Turns a view into a value that owns its bytes. On failure it is left absent. */
int value_keep(Value *value);

/* Ends STR and makes its text an owned value. */
int value_from_str(sqlite3_str *str, Value *value);

void value_clear(Value *value);

/* Binds without copying: VALUE must outlast the statement's run. */
int value_bind(sqlite3_stmt *stmt, int parameter, const Value *value);

/* Makes VALUE the result, and clears it. */
void value_result(sqlite3_context *context, Value *value);

/* The same type and the same content, with no collation or conversion. */
bool value_identical(const Value *a, const Value *b);

/* True for an INTEGER, a whole REAL, and either written as decimal TEXT. */
bool value_whole_number(const Value *value, i64 *integer);

/* VALUE as a message shows it: a SQL literal, cut short if it is long. */
typedef struct ValueLabel {
  char text[100];
} ValueLabel;
const char *value_label(const Value *value, ValueLabel *label);

#endif
