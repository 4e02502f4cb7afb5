/*
** A catalog is the pools of one schema, as read from copyext_pools at one moment. It never
** changes: a change of schema brings a new one, and whoever still holds the old one may go on
** using it. catalog_load.h makes one, and this finds things in it.
*/
#ifndef COPYEXT_POOL_SCHEMA_CATALOG_H
#define COPYEXT_POOL_SCHEMA_CATALOG_H

#include "base/ref.h"
#include "pool/schema/pool.h"

enum { CATALOG_MOST_POOLS = 2000 };

typedef struct Catalog {
  Connection *connection;
  Statements *statements; /* the cache for SQL on these pools' tables */
  int references;
  bool installed; /* the schema has the catalog's tables, though perhaps no pool */
  Pool **at;      /* in the order of their ids, so parents come before their subtypes */
  int count, capacity;
  FieldList inverses;                     /* every INVERSE field */
  const Pool *roots[REF_LAST_FAMILY + 1]; /* by family number */
} Catalog;

Catalog *catalog_retain(Catalog *catalog);
void catalog_release(Catalog *catalog);

/* Calls pool_derive on POOL, with the pool of CATALOG that its `extends` names. */
int catalog_derive(const Catalog *catalog, Pool *pool);

/* The pool of exactly this name, in any ASCII case, or NULL. */
const Pool *catalog_find(const Catalog *catalog, const char *name);

/* The pool that a user's NAME means. */
int catalog_pool(const Catalog *catalog, const Value *name, const Pool **pool);

/* The pool and field that a user's "pool.field" means. */
int catalog_field(const Catalog *catalog, const Value *name, const Pool **pool,
                  const Field **field);

/* The root of the family that issued REF, dead or alive. NULL if that pool is gone. */
static inline const Pool *catalog_family(const Catalog *catalog, Ref ref) {
  const Pool *root = catalog->roots[ref_family(ref)];
  return root && ref_slot(ref) >= root->first_slot ? root : NULL;
}

/* Whether REF, dead or alive, is of a pool with `history = no`. */
static inline bool ref_is_unrecorded(const Catalog *catalog, Ref ref) {
  const Pool *root = catalog_family(catalog, ref);
  return root && root->is_unrecorded;
}

/* A pool in two bytes, for what is kept of each object of a large graph. 0 stands for none. */
typedef uint16_t PoolNumber;

static inline PoolNumber pool_number(const Pool *pool) {
  return (PoolNumber)(pool ? pool->index + 1 : 0);
}

/* The inverse of pool_number. */
static inline const Pool *catalog_numbered(const Catalog *catalog, PoolNumber number) {
  assert(number <= catalog->count);
  return number ? catalog->at[number - 1] : NULL;
}

/* The pool of ROOT's family for which a "$type" column holds CODE: see pool_type_code. */
int catalog_type(const Catalog *catalog, const Pool *root, i64 code, const Pool **type);

/* Whether NAME is one of the catalog's own tables, or a shadow table of one of its pools. */
bool catalog_is_storage(const Catalog *catalog, const char *name);

#endif
