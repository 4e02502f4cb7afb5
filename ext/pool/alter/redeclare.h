/*
** Gives a pool a new declaration: in sqlite_schema, in the catalog and in its shadow tables.
**
** SQLite cannot alter a virtual table, so the pool's is dropped and created anew, and so are those
** of its subtypes. The caller holds a savepoint, and sets Store.redeclaring to keep the storage.
*/
#ifndef COPYEXT_POOL_ALTER_REDECLARE_H
#define COPYEXT_POOL_ALTER_REDECLARE_H

#include "pool/alter/change.h"
#include "pool/schema/catalog.h"

/* The pool that is altered, one of its subtypes, or a pool whose INVERSE names a renamed field. */
typedef struct Redeclared {
  const Pool *before;
  Pool *after;             /* parsed and derived, but in no catalog */
  const char *head;        /* "name USING module", as in its CREATE VIRTUAL TABLE */
  const char *declaration; /* as typed, with any change */
  bool is_changed;
} Redeclared;

typedef struct Redeclaration {
  Catalog *catalog; /* as it was */
  Change change;
  Arena arena;
  Redeclared *at; /* the altered pool, then its subtypes, parents first, and then any others */
  int count, capacity;
  int reshaped; /* how many are that pool and its subtypes. The others have no `after` */
} Redeclaration;

/* Works out and checks what a user's REQUEST does to POOL. The caller clears PLAN in any case. */
int redeclaration_plan(Redeclaration *plan, Catalog *catalog, const Pool *pool,
                       const char *request);
void redeclaration_clear(Redeclaration *plan);

/* The field that the change adds, renames or modifies, as it will be; otherwise NULL. */
const Field *redeclaration_field(const Redeclaration *plan);

/* Call these two in turn, and read the catalog again between them. */
int redeclaration_drop_tables(const Redeclaration *plan);
int redeclaration_create_tables(const Redeclaration *plan);

#endif
