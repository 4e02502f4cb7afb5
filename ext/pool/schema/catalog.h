/*
** The pools of one schema, as read from copyext_pools at one moment. A catalog never changes: a
** change of schema brings a new one, and whoever still holds the old one may go on using it.
*/
#ifndef COPYEXT_POOL_SCHEMA_CATALOG_H
#define COPYEXT_POOL_SCHEMA_CATALOG_H

#include "base/ref.h"
#include "pool/schema/pool.h"

enum { STORAGE_FORMAT = 1, CATALOG_MOST_POOLS = 2000 };

typedef struct Catalog {
  Connection *connection;
  Statements *statements;
  int references;
  bool installed; /* the schema has the catalog's tables, though perhaps no pool */
  Pool **at;      /* parents before their subtypes */
  int count, capacity;
  const Pool *roots[REF_LAST_FAMILY + 1];
} Catalog;

/* The caller holds a transaction open on SCHEMA. */
int catalog_load(Connection *connection, const char *schema, Catalog **loaded);

/*
** A catalog of nothing but the ancestors of NEW_POOL, which is parsed. It is all that CREATE needs,
** and loading every pool for each would make the cost of N pools grow with the square of N.
*/
int catalog_load_ancestors(Connection *connection, const Pool *new_pool, Catalog **loaded);

Catalog *catalog_retain(Catalog *catalog);
void catalog_release(Catalog *catalog);

/* Derives POOL, which is parsed, from the parent that it names in CATALOG. */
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

/* A pool in two bytes, for what is kept of each object of a large graph. 0 stands for none. */
typedef uint16_t PoolNumber;

static inline PoolNumber pool_number(const Pool *pool) {
  return (PoolNumber)(pool ? pool->index + 1 : 0);
}

static inline const Pool *catalog_numbered(const Catalog *catalog, PoolNumber number) {
  return number ? catalog->at[number - 1] : NULL;
}

/* The member of ROOT's family that a "$type" column stands for. */
int catalog_type(const Catalog *catalog, const Pool *root, i64 code, const Pool **type);

/* Whether NAME is that of a table of the catalog, or of a shadow table. */
bool catalog_is_storage(const Catalog *catalog, const char *name);

/*
** Whether SCHEMA has a table or view called NAME. A virtual table is an error: our statements
** count as the application's own, so they would reach even a DIRECTONLY module.
*/
int catalog_has_plain_table(Connection *connection, const char *schema, const char *name,
                            bool *exists);

#endif
