/*
** A dynamic value is an object whose type can change, as a Perl scalar's does. It is stored as an
** ordinary object with four fields (see schema/pool.h), which are used like this:
**
**     type               value        target             elements
**     undef
**     boolean ... blob   the scalar
**     array              its length                      position is the index; a hole has no row
**     hash                            a scope's outer    positions give the order of insertion
**     ref                             a typed object
**
** Arrays and hashes are "containers". A "hole" is an index of an array with no element. A "scope"
** is a hash whose missing keys are looked up in an outer hash.
**
** Stored in this way, dynamic values need no rules of their own for copying, counting holders or
** collecting. An element that is NULL, or whose object was removed, reads as undef.
*/
#ifndef COPYEXT_POOL_DYNAMIC_DYNAMIC_H
#define COPYEXT_POOL_DYNAMIC_DYNAMIC_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum {
  DYNAMIC_MOST_ELEMENTS = 10000000,    /* of an array, holes included */
  DYNAMIC_MOST_LISTED_HOLES = 1000000, /* in pool_each, where each hole becomes a row */
  DYNAMIC_MOST_JSON_DEPTH = 1000,      /* the most that every supported SQLite parses */
  DYNAMIC_MOST_JSON_BYTES = 100000000
};

typedef enum DynamicKind {
  KIND_UNDEF,
  KIND_BOOLEAN,
  KIND_INTEGER,
  KIND_REAL,
  KIND_TEXT,
  KIND_BLOB,
  KIND_ARRAY,
  KIND_HASH,
  KIND_REF
} DynamicKind;

/* A dynamic value as read, without its scalar or its elements. */
typedef struct Dynamic {
  Object object;
  DynamicKind kind;
  i64 length; /* of an array */
  Ref target; /* its `target` field */
} Dynamic;

const char *dynamic_kind_name(DynamicKind kind);

/* The kind that a user's NAME means. dynamic_kind_index gives -1 where the other fails. */
int dynamic_kind_index(const Value *name);
int dynamic_kind_named(Connection *connection, const Value *name, DynamicKind *kind);

DynamicKind dynamic_kind_of_scalar(const Value *scalar);

static inline bool kind_is_container(DynamicKind kind) {
  return kind == KIND_ARRAY || kind == KIND_HASH;
}

/* Whether REF, dead or alive, is of a dynamic pool. It reads no row. */
static inline bool ref_is_dynamic(const Store *store, Ref ref) {
  const Pool *root = catalog_family(store->catalog, ref);
  return root && root->dynamic;
}

static inline const Field *dynamic_elements(const Pool *pool) {
  return pool->fields[DYNAMIC_ELEMENTS];
}

/* The dynamic pool that a user's NAME means. */
int dynamic_pool_named(Store *store, const Value *name, const Pool **pool);

/*
** Reads what REF finds, with no access check. A typed object reads as a `ref` to itself, and
** nothing as undef. SHOWN, unless NULL, gets what the `value` column shows; the caller clears it.
*/
int dynamic_peek(Store *store, Ref ref, Dynamic *dynamic, Value *shown);

/* As dynamic_peek, but fails if an open access forbids reading the whole value. */
int dynamic_read(Store *store, Ref ref, Dynamic *dynamic, Value *shown);

/* Refuses an array of LENGTH elements if that is past the limit. */
int dynamic_check_length(Connection *connection, i64 length);

int dynamic_set_length(Store *store, const Object *array, i64 length);

#endif
