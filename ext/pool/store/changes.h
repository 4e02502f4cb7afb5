/*
** The store's one report of changes.
**
** Whatever adds, writes, morphs or removes an object reports that, by whichever route it was
** called. A "listener" is code that acts on those reports, such as the history. It may be in a
** later folder than the store: api/extension.c puts it in Stores.listeners. Each time the catalog
** is loaded, a listener says which families it listens to. For any other family, a report is one
** test of a byte.
**
** A change is reported just before it is made, so that a listener can read what is about to be
** lost. The exception is CHANGE_ADD, which is reported once the object's rows are there. A reported
** change may still fail. The call then fails, and what a listener wrote to tables is undone too.
**
** A listener must not change an object while it hears a report. It may in `settle`.
*/
#ifndef COPYEXT_POOL_STORE_CHANGES_H
#define COPYEXT_POOL_STORE_CHANGES_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Each comment names the members of StoreChange that the kind sets. */
typedef enum StoreChangeKind {
  CHANGE_ADD,    /* in a batch, the targets of the new object's refs may not exist yet */
  CHANGE_REMOVE, /* its fields and items go with it, and are not reported */
  CHANGE_MORPH,  /* `record`, which has the new type. A CHANGE_WRITE follows for the kept levels */
  CHANGE_WRITE,  /* `record`, `level`: see change_writes. A list is written whole */
  CHANGE_INSERT, /* `field`, `item` */
  CHANGE_TAKE,   /* `field`, `item` */
  CHANGE_REBIND, /* `field`, `item`, `former`: a stored item will refer to something else */

  /* The rest concern only how things are stored. */
  CHANGE_POSITIONS, /* `field`, `first`, `last`: items move within these positions, in order */
  CHANGE_SHIFT, /* `field`, `first`, `gained`: each index of an array from `first` on gains that */
  CHANGE_HOLDERS,  /* `gained`: strong refs to the object come or, if it is negative, go */
  CHANGE_SIDE_ROWS /* `rows`. The object has only a ref, which may be dead, and its family's root */
} StoreChangeKind;

/* A table in which a listener keeps data about objects. Undo restores it with the objects. */
typedef struct SideTable {
  const char *name;
  const char *keys[4]; /* quoted columns that lead an index, then NULL. The first holds a ref */
} SideTable;

/* The rows of a SideTable whose first `key_count` keys have these values. */
typedef struct SideRows {
  const SideTable *table;
  const Value *keys;
  int key_count;
} SideRows;

struct StoreChange {
  const Object *object; /* with the type that it has now. Its `held` may be out of date */
  StoreChangeKind kind;
  const Record *record;
  const Pool *level;
  const Field *field;
  const Item *item;
  Ref former;
  i64 first, last;
  i64 gained;
  const SideRows *rows;
  Cause cause; /* changes_report fills it in */
};

/* Whether CHANGE is of a kind that alters an object as users see it. */
static inline bool change_is_visible(const StoreChange *change) {
  return change->kind < CHANGE_POSITIONS;
}

/* Whether CHANGE, a CHANGE_WRITE, writes FIELD. Each level of an object has a report of its own. */
static inline bool change_writes(const StoreChange *change, const Field *field) {
  return field->owner == change->level && cell_is_given(&change->record->cells[field->index]);
}

/* Whether anybody listens to changes of TYPE. A shortcut that reports nothing must test this. */
static inline bool changes_are_heard(const Store *store, const Pool *type) {
  return store->changes.audience[type->family] != 0;
}

static inline bool changes_are_heard_by(const Store *store, const Pool *type, ListenerId listener) {
  return store->changes.audience[type->family] >> listener & 1;
}

/* Whether all that a change of TYPE sets off, if anything, is rows of history or of overrides. */
static inline bool changes_are_at_most_recorded(const Store *store, const Pool *type) {
  enum { RECORDERS = 1 << LISTENER_HISTORY | 1 << LISTENER_INSTANCES };
  return (store->changes.audience[type->family] & ~RECORDERS) == 0;
}

/* LISTENER hears of POOL's family from now until the catalog is next loaded. */
static inline void changes_listen(Store *store, const Pool *pool, ListenerId listener) {
  if (!changes_are_heard(store, pool)) store->simple = (SimpleVerdicts){0};
  store->changes.audience[pool->family] |= (uint8_t)(1 << listener);
}

/* Nobody hears of POOL's family until the catalog is next loaded. */
static inline void changes_ignore(Store *store, const Pool *pool) {
  store->changes.audience[pool->family] = 0;
}

/* Reports a change to the Object CHANGED. Then come its StoreChangeKind, and `.member = value`s. */
#define CHANGES_REPORT(store, changed, ...)                                                        \
  (changes_are_heard(store, (changed)->type)                                                       \
       ? changes_report(store, &(StoreChange){changed, __VA_ARGS__})                               \
       : SQLITE_OK)
int changes_report(Store *store, StoreChange *change);

/* Reports the CHANGE_WRITE of VALUE to one FIELD, which is not a list. */
int changes_report_field(Store *store, const Object *object, const Field *field, Value value);

/*
** A listener calls this before it inserts, updates or deletes any of ROWS. The fewer rows the keys
** pick, the less the history stores.
*/
int changes_report_side_rows(Store *store, const SideRows *rows);

/*
** Says that CAUSE is behind the changes that follow, and returns the cause that it replaces, which
** the caller must put back. Each nested write, as from a hook, starts as CAUSE_USER.
*/
static inline Cause changes_set_cause(Store *store, Cause cause) {
  Cause outer = store->changes.cause;
  store->changes.cause = cause;
  return outer;
}

/* The rest of the outermost write is a replay. Its changes have CAUSE_REPLAY, or are upkeep. */
void changes_begin_replay(Store *store);

/* LISTENER hears nothing more until the catalog is next loaded. */
void changes_stop_listening(Store *store, ListenerId listener);

/* For pool_alter and DROP TABLE: calls the listeners' `before_redeclaring`. */
int changes_before_redeclaring(Store *store);

/* For write.c: call the listeners' `settle` and `forget`. */
int changes_settle(Store *store);
void changes_forget(Store *store);

#endif
