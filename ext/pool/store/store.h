/*
** The pools of one attached schema, as one connection uses them.
**
** Every call into copyext brackets its work with store_enter and store_leave, and one that writes
** passes its work to store_write (write.h). Calls nest when hooks run. The catalog stays the same
** from the outermost enter to its leave, but for one more look when a writer gets its lock.
*/
#ifndef COPYEXT_POOL_STORE_STORE_H
#define COPYEXT_POOL_STORE_STORE_H

#include "base/ref_map.h"
#include "pool/schema/catalog.h"

typedef struct Store Store;

/* Those of all the schemas of a connection. */
typedef struct Stores {
  Connection *connection;
  Store *first;
  Store *writing;      /* that of the innermost write, on which its hooks' functions act */
  char *chosen_schema; /* by pool_use */
  int write_depth, hook_depth;
  i64 accesses_opened;
} Stores;

/* A live object, or, with a NULL type, a ref that finds nothing. */
typedef struct Object {
  Ref ref;
  const Pool *type;
  bool held; /* it had a holder when it was found */
} Object;

/* Who holds an object: see holders.h. */
typedef struct Holders {
  i64 count; /* retains included */
  i64 retains;
} Holders;

/* An object that a call took from its holder, to return it. */
typedef struct HandedOver {
  Ref ref;
  bool stays; /* false once it has had another holder and lost that too */
} HandedOver;

/* A new object whose fields are taken from an existing one: see clone.h. */
typedef struct Clone {
  Ref original;
  Ref ref;
  i64 holders;
} Clone;

struct Store {
  Stores *stores;
  Store *next;
  Connection *connection;
  char *schema;
  bool is_main;
  char *atomic_target;
  Statements *statements; /* those that depend on no pool */
  unsigned ref_subtype;   /* marks the refs that its pools' tables give: see stores.h */
  Catalog *catalog;
  unsigned catalog_loads; /* changes whenever `catalog` does */
  bool catalog_is_stale;  /* the catalog must be read again */
  sqlite3_stmt *probe;    /* while open, it holds the snapshot of a call that only reads */
  int depth;              /* how often it has been entered and not left */
  int write_depth;        /* how many of those calls write */

  /* Left for the end of the outermost write: see write.h. */
  RefList unheld;          /* counted and unique objects that lost their last holder */
  RefList unique_to_check; /* unique objects that gained a second holder */
  RefMap handed_over;      /* of HandedOver */
  struct {
    struct Finalization *at;
    int count, capacity;
    bool running;
  } finalizers; /* see finalizers.h */

  /* What was worked out from the catalog, and the value of `catalog_loads` at the time. */
  struct HookTarget *hook_targets; /* see hooks.h */
  unsigned hook_targets_load;
  struct NameIndex *name_indexes; /* see namespaces.h */
  unsigned name_indexes_load;

  bool may_have_accesses; /* an access or a loan may be open: see access.h */
  bool had_accesses;      /* at any time in this transaction */
  RefList loans_in_use;   /* the loans that the calls under way were given */
  struct {
    struct SetAsideLoan *at;
    int count, capacity;
    int newer_savepoint; /* the last that began since they were set aside, or INT_MAX */
    bool putting_back;   /* a trigger on copyext_accesses must not start that again */
  } set_aside;           /* see set_aside.h */

  struct Scan *scans;
  CopyMap *copy;        /* the running deep copy */
  const Pool *dropping; /* takes no new objects */
  bool redeclaring;     /* pool_alter is replacing virtual tables, and their storage must stay */
};

/* Brings the catalog up to date. store_leave is due only if this succeeds. */
int store_enter(Store *store);
void store_leave(Store *store);

/* Reads the catalog again if the schema has changed, and holds a snapshot of the database. */
int store_refresh(Store *store);

/* Lets go of the snapshot, as DROP TABLE demands. Only inside a write transaction. */
void store_release_snapshot(Store *store);

#endif
