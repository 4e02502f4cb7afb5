/*
** The pools of one attached schema, as one connection uses them.
**
** Every call into copyext brackets its work with store_enter and store_leave, and one that writes
** passes its work to store_write. Calls nest when hooks run; the catalog stays the same from the
** outermost enter to its leave.
*/
#ifndef COPYEXT_POOL_STORE_STORE_H
#define COPYEXT_POOL_STORE_STORE_H

#include "base/atomic.h"
#include "base/ref_map.h"
#include "pool/schema/catalog.h"

typedef struct Store Store;

/* Those of all the schemas of a connection. */
typedef struct Stores {
  Connection *connection;
  Store *first;
  Store *writing; /* that of the innermost write, on which its hooks' functions act */
  char *chosen;   /* by pool_use */
  int write_depth, hook_depth;
  i64 accesses_opened;
} Stores;

/* A live object, or, with a NULL type, a ref that finds nothing. */
typedef struct Object {
  Ref ref;
  const Pool *type;
  bool held; /* it had a holder when it was found */
} Object;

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
  bool stale;             /* the catalog must be read again */
  sqlite3_stmt *probe;    /* while open, it holds the snapshot of a call that only reads */
  int depth, write_depth;

  /* Left for the end of the outermost write: see holders.h and hooks.h. */
  RefList orphans, unique_to_check;
  RefMap spared;
  struct {
    struct Finalization *at;
    int count, capacity;
    bool running;
  } finalizers;
  struct HookTarget *hook_targets;
  struct NameIndex *name_indexes; /* see namespaces.h */

  bool guarded;      /* an access or a loan may be open: see access.h */
  bool was_guarded;  /* at any time in this transaction */
  RefList presented; /* the loans that the calls under way were given */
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

int store_new(Stores *stores, const char *schema, Store **made);
void store_free(Store *store);

/* Brings the catalog up to date. store_leave is due only if this succeeds. */
int store_enter(Store *store);
void store_leave(Store *store);

/* Lets go of the snapshot, as DROP TABLE demands. Only inside a write transaction. */
void store_release_snapshot(Store *store);

/* Runs WORK, the finalizers it causes and, if outermost, its frees: all or nothing. */
int store_write(Store *store, Work *work, void *argument);

/* The same for work that already runs inside a statement that can be undone, as DROP TABLE is. */
int store_write_in_place(Store *store, Work *work, void *argument);

#endif
