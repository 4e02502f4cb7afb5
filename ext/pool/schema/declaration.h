/* The arguments of CREATE VIRTUAL TABLE ... USING pool(...), parsed. */
#ifndef COPYEXT_POOL_SCHEMA_DECLARATION_H
#define COPYEXT_POOL_SCHEMA_DECLARATION_H

#include "base/arena.h"
#include "base/connection.h"

enum { POOL_MOST_FIELDS = 1000 };

typedef struct Pool Pool;

/* A stretch of the declaration's text. */
typedef struct Span {
  const char *text;
  int size;
} Span;

typedef enum FieldKind { FIELD_VALUE, FIELD_STRONG, FIELD_WEAK } FieldKind;

typedef enum OnCopy {
  ON_COPY_FOLLOW, /* no marker */
  ON_COPY_KEEP,
  ON_COPY_NULL,
  ON_COPY_DEFAULT,
  ON_COPY_SUFFIX
} OnCopy;

typedef struct Field {
  Span span;
  const char *name;        /* as it was spelled */
  const char *normal_name; /* in NFC, for matching */
  const char *type;        /* of its column: "" for none, INTEGER for a ref */
  const char *constraints; /* SQL for its column in the shadow table */
  const char *collation;   /* or NULL */
  const char *target_name; /* the pool that a ref field names, or NULL for any */
  const char *suffix;
  FieldKind kind;
  OnCopy on_copy;
  bool list, not_null, has_default, indexed, handle;

  /* Filled in when the pool joins a catalog. */
  const Pool *owner;  /* the pool that declares it */
  const Pool *target; /* NULL also while no pool has target_name */
  const char *column; /* its name, quoted for SQL */
  const char *label;  /* pool.field, for messages */
  int index;          /* among the fields of its owner, and of every subtype */
  int list_number;    /* among its owner's own list fields */
  bool hidden;        /* users do not know it by its name: the ref fields of a dynamic pool */
  bool keyed;         /* a list whose items have keys or indexes of their own: see dynamic.h */
} Field;

typedef struct KeyPart {
  const char *name;
  const char *collation; /* or NULL for the field's own */
  const Field *field;
} KeyPart;

/* A UNIQUE constraint, written on a field or apart. */
typedef struct UniqueKey {
  Span span; /* empty if written on a field */
  KeyPart *at;
  int count, capacity;
} UniqueKey;

typedef enum Option {
  OPTION_COPY,
  OPTION_ON_COPY,
  OPTION_AFTER_COPY,
  OPTION_ON_REMOVE,
  OPTION_EXTENDS,
  OPTION_FINAL,
  OPTION_COPY_OWNER,
  OPTION_LIFETIME,
  OPTION_COUNT
} Option;

/* The choices of `copy` and `lifetime`. COPY_BY_HOOK is what on_copy implies. */
typedef enum CopyMode { COPY_FIELDS, COPY_SHARE, COPY_NEVER, COPY_BY_HOOK } CopyMode;
typedef enum Lifetime { LIFE_MANUAL, LIFE_COUNTED, LIFE_UNIQUE, LIFE_TRACED } Lifetime;

typedef struct OptionValue {
  Span span;
  const char *text; /* NULL if the option is not given */
  int choice;       /* an index into option_choices(): `final` and `copy_owner = parent` are 1 */
} OptionValue;

typedef struct Declaration {
  Arena arena;
  const char *text;
  struct {
    Field *at;
    int count, capacity;
  } fields;
  struct {
    UniqueKey *at;
    int count, capacity;
  } keys;
  struct {
    Span *at;
    int count, capacity;
  } checks; /* those written apart from any field */
  OptionValue options[OPTION_COUNT];
} Declaration;

/* Parses a copy of TEXT into the zeroed DECLARATION, which must be cleared whatever the result. */
int declaration_parse(Connection *connection, const char *text, Declaration *declaration);
void declaration_clear(Declaration *declaration);

/* Whether the text at ITEM is a constraint that stands apart from any field. */
bool declaration_begins_constraint(const char *item);

const char *option_name(Option option);
int option_find(Connection *connection, const char *name, Option *option);

/* The NULL-terminated values that OPTION takes, or NULL if it takes a name. */
const char *const *option_choices(Option option);

#endif
