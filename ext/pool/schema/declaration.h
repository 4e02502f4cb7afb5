/*
** A pool's declaration, parsed: the arguments of CREATE VIRTUAL TABLE ... USING pool(...).
**
** Each argument is an "item": a field, a constraint or an option. A "marker" is a clause after a
** field's type, such as NOT NULL or ON COPY KEEP.
*/
#ifndef COPYEXT_POOL_SCHEMA_DECLARATION_H
#define COPYEXT_POOL_SCHEMA_DECLARATION_H

#include "base/arena.h"
#include "pool/schema/option.h"

enum { POOL_MOST_FIELDS = 1000 };

/* The versions of docs/internals/storage.md. A file has the highest that it has ever needed. */
typedef enum StorageFormat {
  STORAGE_FORMAT_1 = 1,
  STORAGE_FORMAT_2,
  STORAGE_FORMAT_NEWEST = STORAGE_FORMAT_2
} StorageFormat;

typedef struct Pool Pool;

/* A stretch of the declaration's text. */
typedef struct Span {
  const char *text;
  int size;
} Span;

/* A plain value, a REF or a WEAK ref. With Field.list, the last two are lists of refs. */
typedef enum FieldKind { FIELD_VALUE, FIELD_STRONG, FIELD_WEAK } FieldKind;

/* A field's ON COPY marker. */
typedef enum OnCopy {
  ON_COPY_FOLLOW, /* no marker */
  ON_COPY_KEEP,
  ON_COPY_NULL,
  ON_COPY_DEFAULT,
  ON_COPY_SUFFIX
} OnCopy;

typedef struct Field {
  Span span;                /* the whole item */
  const char *name;         /* as it was spelled */
  const char *normal_name;  /* in NFC, for matching */
  const char *type;         /* of its column: "" for none, INTEGER for a ref */
  const char *constraints;  /* SQL for its column in the shadow table */
  const char *collation;    /* or NULL */
  const char *target_name;  /* the pool that a ref field names, or NULL for any */
  const char *suffix;       /* of ON COPY SUFFIX */
  const char *inverse_name; /* in NFC: the field that INVERSE names; NULL if it is no INVERSE */
  Span inverse_span;        /* that name, as it was spelled */
  Span default_span;        /* the value after DEFAULT, or empty */
  Span markers_span;        /* all that follows the type, or empty */
  FieldKind kind;
  OnCopy on_copy;                           /* ON_COPY_NULL for an INVERSE */
  bool list, not_null, has_default, handle; /* [], NOT NULL, DEFAULT, HANDLE */
  bool clears_dead; /* ON REMOVE DROP for a list, and ON REMOVE NULL for a single ref */
  bool indexed;     /* INDEXED, which ON REMOVE and INVERSE imply */

  /* ref_fields_resolve fills in these. */
  bool has_inverse;               /* it is some field's `inverse_of` */
  const Pool *target;             /* the pool called target_name; NULL if there is none */
  const struct Field *inverse_of; /* the field of `target` called inverse_name, or NULL */

  /* pool_derive fills in the rest. */
  const Pool *owner;  /* the pool that declares it */
  const char *column; /* its name, quoted for SQL */
  const char *label;  /* pool.field, for messages */
  int index;          /* in Pool.fields of its owner, and of every subtype */
  int list_number;    /* among its owner's own list fields */
  bool hidden;        /* users do not know it by its name: the ref fields of a dynamic pool */
  bool keyed;         /* a list whose items have keys or indexes of their own: see dynamic.h */
} Field;

typedef struct FieldList {
  const Field **at;
  int count, capacity;
} FieldList;

/* One field of a UNIQUE or an INDEX. */
typedef struct KeyPart {
  const char *name;      /* in NFC */
  const char *collation; /* or NULL for the field's own */
  const Field *field;
  bool descending; /* DESC, which only an INDEX acts on */
} KeyPart;

/* An INDEX, or a UNIQUE constraint, which may be a field's marker or an item of its own. */
typedef struct IndexKey {
  Span span; /* empty if it is a marker */
  KeyPart *at;
  int count, capacity;
} IndexKey;
typedef IndexKey UniqueKey;

typedef struct KeyList {
  IndexKey *at;
  int count, capacity;
} KeyList;

typedef struct OptionValue {
  Span span;
  const char *text; /* NULL if the option is not given */
  int choice;       /* the index of `text` in option_choices(), or 0 */
} OptionValue;

typedef struct Declaration {
  Arena arena;
  const char *text;
  struct {
    Field *at;
    int count, capacity;
  } fields;
  KeyList keys;    /* UNIQUE */
  KeyList indexes; /* INDEX */
  struct {
    Span *at;
    int count, capacity;
  } checks; /* those that are items of their own */
  OptionValue options[OPTION_COUNT];
  StorageFormat format; /* the first whose releases can parse it */
} Declaration;

/* Parses a copy of TEXT into the zeroed DECLARATION, which must be cleared whatever the result. */
int declaration_parse(Connection *connection, const char *text, Declaration *declaration);
void declaration_clear(Declaration *declaration);

/* Whether the item that begins at ITEM is a constraint or an INDEX, not a field or an option. */
bool declaration_begins_constraint(const char *item);

/* The rest are in declaration_check.c. */

/* The field of DECLARATION that has this name in NFC, or NULL. */
const Field *declaration_field(const Declaration *declaration, const char *normal_name);

/* Refuses markers that contradict FIELD's type or each other, and adds those that they imply. */
int declaration_check_markers(Connection *connection, Field *field);

/* Finds the fields that each UNIQUE and INDEX names. */
int declaration_resolve_keys(Connection *connection, Declaration *declaration);

#endif
