/*
** A pool is a type of object. This is its declaration together with what it inherits.
**
** A pool that extends no other is a "root". A root and all its subtypes make a "family", which
** shares one set of slots. A pool's "levels" are its ancestors and itself. Objects are stored in
** ordinary tables, the pool's "shadow tables", with one row in SHADOW_ROWS of each level.
*/
#ifndef COPYEXT_POOL_SCHEMA_POOL_H
#define COPYEXT_POOL_SCHEMA_POOL_H

#include "base/statements.h"
#include "base/value.h"
#include "pool/schema/declaration.h"

enum { POOL_MOST_LEVELS = 32 };

#define TYPED_POOL_MODULE "pool"
#define DYNAMIC_POOL_MODULE "dynamic_pool"

/* The Field.index of a dynamic pool's four fixed fields: see dynamic/dynamic.h. */
enum { DYNAMIC_TYPE, DYNAMIC_VALUE, DYNAMIC_TARGET, DYNAMIC_ELEMENTS };

/* The kinds of shadow table. docs/internals/storage.md has their columns. */
typedef enum Shadow {
  SHADOW_ROWS,    /* the objects; every pool has it */
  SHADOW_ITEMS,   /* the items of lists; only a pool that declares a list */
  SHADOW_FREE,    /* the free slots; only a root */
  SHADOW_HOLDERS, /* the holder counts; only a root */
  SHADOW_NAMES,   /* the namespaces; only a dynamic pool */
  SHADOW_COUNT
} Shadow;

struct Pool {
  Declaration declaration; /* its arena holds this struct's strings and arrays too */
  const char *name;
  const char *schema;
  Statements *statements; /* its catalog's */
  i64 id;                 /* in copyext_pools */
  int index;              /* in its catalog */
  int family;             /* the number that its refs carry */
  i64 first_slot;         /* lower slots belonged to a pool that was dropped */
  bool dynamic;

  const Pool *parent, *root;
  const Pool *copy_owner;               /* itself or, with `copy_owner = parent`, its parent's */
  const Pool *levels[POOL_MOST_LEVELS]; /* from the root down to this pool */
  int level_count;
  bool has_subtypes;

  const Field **fields; /* inherited ones first */
  int field_count;
  int shown_count;                /* the fields that are not hidden, which come first */
  bool has_refs, has_strong_refs; /* inherited ones count */
  bool has_inverse_fields;        /* likewise */
  int own_lists;                  /* how many list fields it declares */
  bool has_deques;                /* `arrays = deque`: see store/internal/item_sql.h */
  bool has_keyed_items;           /* its own list is keyed */

  bool fits_a_strong_field; /* of a root: some REF field can take objects of its family */
  FieldList cleared_from;   /* of a root: the ON REMOVE fields that may refer to its family */

  const char *shadow[SHADOW_COUNT]; /* qualified and quoted; NULL where it has none */
  CopyMode copy;                    /* as declared, inherited or implied */
  Lifetime lifetime;
  bool is_unrecorded;                 /* its root says `history = no` */
  bool has_finalizer, has_after_copy; /* at any level */
};

/* Allocates a pool and parses its declaration. *PARSED must be freed whatever the result. */
int pool_parse(Connection *connection, const char *schema, const char *name, const char *module,
               const char *declaration, Pool **parsed);

/* Fills in what the parsed POOL inherits from PARENT, which may be NULL, and checks they agree. */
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

/* The first of POOL, its parent and so on whose declaration has OPTION, or NULL. */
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

/* Whether FIELD may refer to some object of ROOT's family. */
static inline bool field_reaches_family(const Field *field, const Pool *root) {
  if (field->kind == FIELD_VALUE) return false;
  return !field->target_name || (field->target && field->target->root == root);
}

/*
** RC is the error for a value that FIELD refused. If FIELD is declared `REF t` and t is a table or
** a view, not a pool, this adds that cause to the message. Passes RC on.
*/
int field_explain_target(const Field *field, int rc);

static inline bool field_is_single_ref(const Field *field) {
  return field->kind != FIELD_VALUE && !field->list;
}

bool key_has_field(const UniqueKey *key, const Field *field);
bool field_is_unique(const Field *field);

/* Why POOL is not COPY_FIELDS, worded to follow "which" in a message: "owns a HANDLE". */
const char *pool_copy_obstacle(const Pool *pool);

#endif
