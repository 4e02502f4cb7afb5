/*
** A Store is the pools of one attached schema, as one connection uses them.
**
** Every call into copyext brackets its work with store_enter and store_leave, and one that writes
** passes its work to store_write (write.h). Calls nest when hooks run. The catalog stays the same
** from the outermost enter to its leave, except that a writer refreshes it once it has the lock.
**
** The words that this folder uses:
**
**   family   a pool that extends no other (the "root"), and all its subtypes
**   level    one pool on the way from an object's root to its own type. Each has one row for it
**   holder   a strong ref to an object, or a retain of it: see holders.h
**   dead     said of a ref whose object has been removed
**   access   a consumed field or a loan: see access.h
*/
#ifndef COPYEXT_POOL_STORE_STORE_H
#define COPYEXT_POOL_STORE_STORE_H

#include "base/ref_map.h"
#include "pool/schema/catalog.h"
#include "pool/store/slot_buffer.h"

typedef struct Store Store;

typedef struct StoreChange StoreChange;

/* Code that acts on the report of changes: see changes.h. */
typedef struct Listener {
  /* The catalog has just been loaded. Calls changes_listen for each family of interest. */
  int (*subscribe)(Store *store);
  int (*hear)(Store *store, const StoreChange *change);
  /*
  ** May be NULL. The outermost write has done its work and its frees, and this listener has heard
  ** something since it was last settled. If this changes objects, the frees and it run again.
  */
  int (*settle)(Store *store);
  /* May be NULL. The outermost write has ended, well or badly: free what was kept for it. */
  void (*forget)(Store *store);
  const struct SideTable *const *side_tables; /* ends with NULL; or is NULL */
  /* May be NULL. A pool is being altered or dropped, which no report describes. */
  int (*before_redeclaring)(Store *store);
  /* May be NULL. For copyext_check: fails with the first fault in what the listener stores. */
  int (*check)(Store *store);
} Listener;

/* The listeners, in the order in which they hear of a change. */
typedef enum ListenerId {
  LISTENER_HISTORY,
  LISTENER_INSTANCES,
  LISTENER_ON_CHANGE,
  LISTENER_FORMER_VALUES,
  LISTENER_COUNT
} ListenerId;

/* Who is behind a change. */
typedef enum Cause {
  CAUSE_USER,      /* the application or a hook, and the frees that follow from what they do */
  CAUSE_RELINK,    /* a copy, giving a ref of one of its new objects its final value */
  CAUSE_SET,       /* a copy, applying its option "set" to an object that is already written */
  CAUSE_ON_REMOVE, /* the clearing of a ref to an object that is being removed */
  CAUSE_INVERSE,   /* the upkeep of an INVERSE field */
  CAUSE_SUMMARY,   /* object_update_summary */
  CAUSE_REFRESH,   /* the upkeep of an instance */
  CAUSE_REPLAY     /* undo or redo */
} Cause;

/* The stores of all the schemas of a connection: see stores.h. */
typedef struct Stores {
  Connection *connection;
  Store *first;        /* a list, linked by Store.next */
  Store *writing;      /* that of the innermost write, or NULL. Calls from hooks act on it */
  char *chosen_schema; /* by pool_use, or NULL */
  int write_depth;     /* how many writes are under way, in all stores */
  int hook_depth;      /* how many hooks are running, in all stores */
  i64 accesses_opened; /* ever, and so the id of the latest access */
  const Listener *listeners[LISTENER_COUNT];
  bool is_replaying; /* the outermost write is an undo or a redo */
} Stores;

/* A live object, or, with a NULL type, a ref that finds nothing. */
typedef struct Object {
  Ref ref;
  const Pool *type;
  bool held; /* it had a holder when it was found */
} Object;

/* How many holders an object has: see holders.h. */
typedef struct Holders {
  i64 count; /* retains included */
  i64 retains;
} Holders;

/* An object that a call such as pool_take took from its holder, to return it to the caller. */
typedef struct HandedOver {
  Ref ref;
  bool stays; /* it is not freed; false once it has gained and lost another holder */
} HandedOver;

/* A new object whose fields are taken from an existing one: see clone.h. */
typedef struct Clone {
  Ref original;
  Ref ref;     /* of the new object, from batch_reserve */
  i64 holders; /* the count that it starts with */
} Clone;

/* What simple_rule.c has judged since the catalog was read: of all families, and of each. */
typedef struct SimpleVerdicts {
  uint8_t schemas;
  uint8_t tables[REF_LAST_FAMILY + 1], adds[REF_LAST_FAMILY + 1], removals[REF_LAST_FAMILY + 1];
} SimpleVerdicts;

struct Store {
  Stores *stores;
  Store *next;
  Connection *connection;
  char *schema;
  char *atomic_target;    /* the table that atomic_run pretends to write */
  Statements *statements; /* those that depend on no pool */
  bool is_main;
  unsigned ref_subtype; /* the SQLite subtype of refs read from its pools: see stores.h */
  Catalog *catalog;
  unsigned catalog_loads; /* changes whenever `catalog` does */
  bool catalog_is_stale;  /* the catalog must be read again */
  bool has_history;       /* see history/log.h */
  sqlite3_stmt *snapshot; /* stays open so that a reading call sees one state of the file */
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
  struct {
    RefList dead, moved;
    int dead_done, moved_done; /* how many of each upkeep_catch_up has dealt with */
    bool may_be_alive;         /* some of `dead` may have come back, or have been issued since */
  } upkeep;                    /* see upkeep.h */

  struct {
    Cause cause;
    unsigned told, unsettled;              /* a bit for each ListenerId, in this outermost write */
    uint8_t audience[REF_LAST_FAMILY + 1]; /* by family: a bit for each that listens to it */
  } changes;                               /* see changes.h */
  struct {
    RefMap touched;
    RefList queue; /* the objects of the next round */
    int rounds;    /* how many have begun in this outermost write */
  } on_change;     /* see on_change.h */

  struct {
    unsigned load;     /* `catalog_loads`, if the tables of origins.h exist */
    RefMap newly_held; /* see instance/containment.h */
  } instances;

  /* Caches that depend on the catalog. Each `_load` is `catalog_loads` when its cache was made. */
  struct HookTarget *hook_targets; /* see hooks.h */
  struct NameIndex *name_indexes;  /* see namespaces.h */
  unsigned hook_targets_load, name_indexes_load;
  SimpleVerdicts simple;
  SlotBuffer slots;

  bool may_have_accesses; /* an access or a loan may be open: see access.h */
  bool had_accesses;      /* an access or a loan was opened in this transaction */
  struct {
    i64 *at;
    int count, capacity;
  } loans_in_use; /* the ids of the loans that were passed to the calls under way */
  struct {
    struct SetAsideLoan *at;
    int count, capacity;
    int newer_savepoint; /* the latest savepoint opened since they were set aside, or INT_MAX */
    bool putting_back;   /* set_aside_put_back is running, and a trigger must not restart it */
  } set_aside;           /* see set_aside.h */

  struct FormerValues *former_values; /* see former_values.h */
  struct Scan *scans;                 /* those under way: see scans.h */
  CopyMap *copy;                      /* the running deep copy, or NULL */
  const Pool *dropping; /* the pool that DROP TABLE is emptying; it takes no new objects */
  bool redeclaring;     /* pool_alter is replacing virtual tables, and their storage must stay */
};

/* Begins a call, and brings the catalog up to date. Call store_leave only if this succeeds. */
int store_enter(Store *store);
void store_leave(Store *store);

/*
** store_enter for the next row of a statement, in a streak (slot_buffer.h). Nothing was written
** since the last row, so the catalog is as it was, and what the buffer owes can wait.
*/
void store_resume(Store *store);

/* Writes no rows to POOL's virtual table, so that SQLite tells it how the transaction goes on. */
int store_join_transaction(const Pool *pool);

/* Reads the catalog again if the schema has changed, and holds a snapshot of the database. */
int store_refresh(Store *store);

/* Closes the `snapshot` statement. DROP TABLE fails while any statement is reading. */
void store_release_snapshot(Store *store);

#endif
