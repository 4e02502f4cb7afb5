/*
** The table copyext_overrides: how each member of an instance (origins.h) departs from its origin.
**
** A list may have the same item more than once, so a row about an item has "marks": one character
** for each occurrence of that item, in order. It is MARK_SET for an occurrence that the row is
** about, and otherwise MARK_UNSET, which is left off at the end. So the marks are usually "x".
*/
#ifndef COPYEXT_POOL_STORE_OVERRIDES_H
#define COPYEXT_POOL_STORE_OVERRIDES_H

#include "pool/store/changes.h"

/* These numbers are stored. Each comment says what the row's `field`, `item` and `value` hold. */
typedef enum OverrideKind {
  OVERRIDE_FIELD = 1, /* `field`, which is no list, was written */
  OVERRIDE_KEY,       /* the key `field` of a dynamic hash was bound or deleted */
  OVERRIDE_ADDED,     /* the list `field` gained `item`: `value` marks it in the member's list */
  OVERRIDE_REMOVED,   /* it lost its origin's `item`: `value` marks it in the origin's list */
  OVERRIDE_TYPE,      /* the member was morphed */
  OVERRIDE_LOCAL,     /* the option "map" gave `field`. This and those below are not edits */

  /* The rest concern a whole instance, and belong to its root. */
  OVERRIDE_DELETED, /* the member whose origin is `item` was removed while it was held */
  OVERRIDE_KEEP,    /* the option "keep" named `field` of the pool whose id is `item` */
  OVERRIDE_NULL,    /* the same for "null" */
  OVERRIDE_MAPPED   /* the option "map" gave the object `value` for the original `item` */
} OverrideKind;

enum { MARK_SET = 'x', MARK_UNSET = '.' };

typedef struct Override {
  Ref ref;
  OverrideKind kind;
  Value field; /* a Field.normal_name or a key in NFC; '' or absent if the kind has none */
  i64 item;
  Value value;    /* absent or NULL if the kind has none */
  bool is_chosen; /* not stored: for the caller's own use */
} Override;

typedef struct OverrideList {
  Override *at;
  int count, capacity;
} OverrideList;

/* Whether a marker gives each copy its own value of FIELD. Writing it is then no override. */
static inline bool field_is_local(const Field *field) {
  return field->on_copy != ON_COPY_FOLLOW && field->on_copy != ON_COPY_KEEP;
}

static inline bool override_is_about_field(const Override *override) {
  return override->kind == OVERRIDE_FIELD || override->kind == OVERRIDE_ADDED ||
         override->kind == OVERRIDE_REMOVED || override->kind == OVERRIDE_LOCAL;
}

/* Whether OVERRIDE's `item` is an object of the template that the instance may go without. */
static inline bool override_names_lost_origin(const Override *override) {
  return override->kind == OVERRIDE_REMOVED || override->kind == OVERRIDE_DELETED;
}

/* The row of KIND about FIELD of the member REF. */
static inline Override override_of_field(Ref ref, OverrideKind kind, const Field *field, i64 item) {
  return (Override){ref, kind, value_text(field->normal_name), item};
}

/* The field of TYPE that OVERRIDE names, or NULL. */
const Field *override_field(const Override *override, const Pool *type);

/* The pool that a row of kind OVERRIDE_KEEP or OVERRIDE_NULL names, or NULL. */
const Pool *override_pool(const Override *override, const Catalog *catalog);

/* Whether a member of TYPE, which IS_ROOT of its instance or not, may have ROW. */
bool override_fits(const Catalog *catalog, const Override *row, const Pool *type, bool is_root);

/* Whether the marks of OVERRIDE cover occurrence number NTH, counted from 0. */
static inline bool override_marks(const Override *override, i64 nth) {
  const Value *marks = &override->value;
  return marks->type == SQLITE_TEXT && nth < marks->size && marks->bytes[nth] == MARK_SET;
}

extern const SideTable overrides_table;
int overrides_create_table(Store *store);

/*
** These fill the empty list FOUND, which the caller clears whatever the result, with the rows of
** the member REF or of all the members of INSTANCE. They are sorted by ref, kind, field and item.
*/
int overrides_of_member(Store *store, Ref ref, OverrideList *found);
int overrides_of_instance(Store *store, Ref instance, OverrideList *found);

/* The row of the sorted LIST that has KEY's ref, kind, field and item, or NULL. */
Override *override_list_find(const OverrideList *list, const Override *key);
void override_list_clear(OverrideList *list);

/* Adds the row, or replaces the value of the one that is there. */
int overrides_put(Store *store, const Override *override);
int overrides_delete(Store *store, const Override *override);
int overrides_delete_all(Store *store, Ref ref);

/* Stores the SIZE MARKS as ROW's value, or deletes ROW if none is set. */
int overrides_put_marks(Store *store, const Override *row, const char *marks, int size);

/* One occurrence of an item in a list of a member. */
typedef struct Occurrence {
  Ref holder;
  const Field *field;
  Ref item;
  i64 nth; /* how many times the list has the item before this one */
} Occurrence;

/* Sets `nth` for the item that is, or is about to be, at POSITION. */
int occurrence_locate(Occurrence *occurrence, i64 position);

/* Records that the occurrence, which followed the origin's list, is now the member's own. */
int overrides_note_kept(Store *store, const Occurrence *kept);

/* Records that the occurrence is about to be inserted. */
int overrides_note_insertion(Store *store, const Occurrence *inserted);

/* Records that it is about to be taken out. In the origin's list, it is ORIGIN_ITEM. */
int overrides_note_removal(Store *store, const Occurrence *taken, Ref origin_item);

/* Drops the rows about FIELD of the member REF or, if FIELD is NULL, about fields TYPE lacks. */
int overrides_drop_field(Store *store, Ref ref, const Pool *type, const Field *field);

/* For pool_alter: the field BEFORE is to become AFTER, which is NULL if it is dropped. */
int overrides_redeclare(Store *store, const Field *before, const Field *after);

/* For origins_forget_pool: deletes the rows that name POOL, and those of former members. */
int overrides_forget_pool(Store *store, const Pool *pool);

#endif
