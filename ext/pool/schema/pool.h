/*
** A pool: a type of object, with what it inherits worked out.
**
** A pool and its subtypes make a family, whose root owns the slots. An object has one row in the
** shadow table of each level, from the root down to its own type.
*/
#ifndef COPYEXT_POOL_SCHEMA_POOL_H
#define COPYEXT_POOL_SCHEMA_POOL_H

#include "base/statements.h"
#include "base/value.h"
#include "pool/schema/declaration.h"

enum { POOL_MOST_LEVELS = 32 };

#define TYPED_POOL_MODULE "pool"
#define DYNAMIC_POOL_MODULE "dynamic_pool"

/* A dynamic pool is stored as a pool with these fields, so that all else treats it as any other. */
enum { DYNAMIC_TYPE, DYNAMIC_VALUE, DYNAMIC_TARGET, DYNAMIC_ELEMENTS };

typedef enum Shadow {
  SHADOW_ROWS,    /* every pool has one */
  SHADOW_ITEMS,   /* a pool that declares a list */
  SHADOW_FREE,    /* a root */
  SHADOW_HOLDERS, /* a root */
  SHADOW_NAMES,   /* a dynamic pool */
  SHADOW_COUNT
} Shadow;

struct Pool {
  Declaration declaration; /* its arena holds this struct's strings and arrays too */
  const char *name;
  const char *schema;
  Statements *statements;
  i64 id;    /* in copyext_pools */
  int index; /* in its catalog */
  int family;
  i64 first_slot; /* lower slots belonged to a pool that was dropped */
  bool dynamic;

  const Pool *parent, *root, *copy_owner;
  const Pool *levels[POOL_MOST_LEVELS]; /* from the root down to this pool */
  int level_count;
  bool has_subtypes;

  const Field **fields; /* inherited ones first */
  int field_count;
  int shown_count;                /* the fields that are not hidden, which come first */
  bool has_refs, has_strong_refs; /* inherited ones count */
  int own_lists;
  bool has_keyed_items; /* its own list is keyed */

  const char *shadow[SHADOW_COUNT]; /* qualified and quoted; NULL where it has none */
  CopyMode copy;
  Lifetime lifetime;
  bool has_finalizer, has_after_copy; /* at any level */
};

/* Allocates a pool and parses its declaration. *PARSED must be freed whatever the result. */
int pool_parse(Connection *connection, const char *schema, const char *name, const char *module,
               const char *declaration, Pool **parsed);

/* Works out all that POOL has from PARENT, which may be NULL, and checks that the two agree. */
int pool_derive(Connection *connection, Pool *pool, const Pool *parent);

void pool_free(Pool *pool);

const char *shadow_suffix(Shadow shadow);
bool is_shadow_suffix(const char *suffix);

static inline Connection *pool_connection(const Pool *pool) {
  return statements_connection(pool->statements);
}

static inline const char *pool_module(const Pool *pool) {
  return pool->dynamic ? DYNAMIC_POOL_MODULE : TYPED_POOL_MODULE;
}

static inline const char *pool_option(const Pool *pool, Option option) {
  return pool->declaration.options[option].text;
}

/* The nearest of POOL and its ancestors to give OPTION, or NULL. */
const Pool *pool_giving(const Pool *pool, Option option);

static inline bool pool_is_a(const Pool *pool, const Pool *ancestor) {
  return pool->level_count >= ancestor->level_count &&
         pool->levels[ancestor->level_count - 1] == ancestor;
}

/* What the "$type" column holds for an object of this type. */
static inline i64 pool_type_code(const Pool *pool) {
  return pool->parent ? pool->id : 0;
}

/* The field that a user's NAME means. pool_find_field gives NULL where pool_field fails. */
int pool_find_field(const Pool *pool, const Value *name, const Field **field);
int pool_field(const Pool *pool, const Value *name, const Field **field);

/* Whether FIELD may refer to an object of TYPE. */
static inline bool field_accepts(const Field *field, const Pool *type) {
  return !field->target_name || (field->target && pool_is_a(type, field->target));
}

/*
** For RC from a value that FIELD could not take. If the field names a table or a view where a pool
** must be, the message gains that cause. Passes RC on.
*/
int field_explain_target(const Field *field, int rc);

static inline bool field_is_single_ref(const Field *field) {
  return field->kind != FIELD_VALUE && !field->list;
}

bool key_has_field(const UniqueKey *key, const Field *field);
bool field_is_unique(const Field *field);

/* Why objects of POOL are not copied field by field, to follow "which": "owns a HANDLE". */
const char *pool_copy_obstacle(const Pool *pool);

#endif
