/*
** Reads a JSON object whose keys come from a fixed list, such as the options of a call. It refuses
** an unknown key, a key that is given twice and a value of the wrong kind:
**
**     static const JsonKey keys[] = {{"set", KEY_TAKES_OBJECT}, {"keep", .each = read_keep}, {0}};
**     JsonKeyValues given = {keys};
**     int rc = json_keys_read(connection, &object, "options", &given);
**     if (rc == SQLITE_OK) rc = json_keys_visit(connection, &given, context);
**     json_keys_clear(&given);
*/
#ifndef COPYEXT_BASE_JSON_KEYS_H
#define COPYEXT_BASE_JSON_KEYS_H

#include "base/json_read.h"

/* What the value of a key must be. Every key also takes null, which means "not given". */
typedef enum KeyTakes {
  KEY_TAKES_ANYTHING,
  KEY_TAKES_OBJECT,
  KEY_TAKES_BOOLEAN,
  KEY_TAKES_TEXT
} KeyTakes;

typedef struct JsonKey {
  const char *name; /* NULL ends a list of keys */
  KeyTakes takes;
  /* Optional. Gets each member if the key takes an object, else each item as in json_visit_list. */
  JsonVisitor *each;
} JsonKey;

enum { JSON_MOST_KEYS = 24 };

/* The caller sets `keys` and perhaps `is_document`, and zeroes the rest. */
typedef struct JsonKeyValues {
  const JsonKey *keys;
  bool is_document;              /* keys must match exactly, and not loosely as in name_matches */
  JsonMember at[JSON_MOST_KEYS]; /* in the order of `keys`; absent values for those not given */
  Value refused_key;             /* the first key that is unknown or repeated */
} JsonKeyValues;

/* Fills GIVEN from OBJECT, which WHAT names in an error. Clear GIVEN whatever the result. */
int json_keys_read(Connection *connection, const JsonMember *object, const char *what,
                   JsonKeyValues *given);

/* The two steps of json_keys_read, for a caller that must look at some keys between them. */
int json_keys_collect(Connection *connection, const JsonMember *object, const char *what,
                      JsonKeyValues *given);
int json_keys_check(Connection *connection, const JsonKeyValues *given);

/* Collects one MEMBER. *INDEX is its number in `keys`, or -1 if json_keys_check will refuse it. */
int json_keys_add(JsonKeyValues *given, const JsonMember *member, int *index);

/* Runs `each` for the keys that were given, in the order of `keys`. An error names its key. */
int json_keys_visit(Connection *connection, const JsonKeyValues *given, void *context);

/* Hands the value of key number INDEX to the caller, who clears it. Absent if it is null. */
Value json_keys_take(JsonKeyValues *given, int index);

void json_keys_clear(JsonKeyValues *given);

#endif
