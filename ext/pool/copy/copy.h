/*
** The state of a deep copy, shared by the files that carry it out.
**
** An "original" is an object that the copy has met, and a "root" is one that the caller passed. A
** "plain" object is copied field by field, with no on_copy hook. A "step" is one call of deep_copy:
** the outermost, or one that a hook makes. All steps share one Copy, so that no original is copied
** twice. A step has four phases:
**
**   1. mark all that its roots reach, counting the holders that each copy will have (mark.c);
**   2. take slots and write the plain objects, each row once (write.c);
**   3. run the on_copy hooks of the other objects (deep.c);
**   4. relink the refs that could not be known in phase 2 (relink.c).
**
** While any hook has yet to finish, a target that has no copy may still get one. A ref to it is
** written as a "placeholder": a ref of family 0, which finds nothing, yet satisfies NOT NULL and
** UNIQUE. So every plain copy is an ordinary object by the time a hook runs, and the store needs no
** special case for it. A copy without hooks has nothing to do in phases 3 and 4.
*/
#ifndef COPYEXT_POOL_COPY_COPY_H
#define COPYEXT_POOL_COPY_COPY_H

#include "base/copy_map.h"
#include "base/slot_order.h"
#include "pool/copy/options.h"
#include "pool/graph/document.h"
#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/record.h"

/*
** What the copy has done with an original. From STATE_SHARED on, the original has a copy.
**
**   plain object    UNSEEN -> MARKED -> WRITTEN
**   copy = share    UNSEEN -> TO_SHARE -> SHARED
**   on_copy hook    UNSEEN -> HOOK_WAITING -> HOOK_RUNNING -> REGISTERED
*/
typedef enum CopyState {
  STATE_UNSEEN,       /* the walk has not come to it, or has found it dead */
  STATE_MARKED,       /* to be copied field by field */
  STATE_REFUSED,      /* it cannot be copied, which is an error except in copy_plan */
  STATE_HOOK_WAITING, /* its on_copy hook has yet to start */
  STATE_HOOK_RUNNING, /* its hook has started, and has not called register_copy for it */
  STATE_TO_SHARE,     /* its pool is `copy = share`, and its new holders are not yet recorded */
  STATE_SHARED,       /* it is its own copy */
  STATE_WRITTEN,      /* its copy has a ref, and is written by the end of the step */
  STATE_REGISTERED,   /* a hook made its copy */
  STATE_MAPPED        /* the option "map" gave its copy */
} CopyState;

/* What is kept for each original. A large copy needs little else, so this is packed tightly. */
typedef struct CopyEntry {
  union {
    TracedEntry trace; /* until it has a copy: `ref`, and the edge by which the walk met it */
    struct {
      Ref ref;  /* the original; always valid, since `trace` begins with it too */
      Ref made; /* its copy, once entry_has_copy() */
    };
  };
  int holders;     /* the strong refs that its copy will get from the copies of its own step */
  PoolNumber type; /* read it with entry_type() */
  uint8_t state;   /* a CopyState */
} CopyEntry;

static inline bool entry_has_copy(const CopyEntry *entry) {
  return entry->state >= STATE_SHARED;
}

/* Whether this copy, or one of its hooks, made the original's copy. */
static inline bool entry_has_new_copy(const CopyEntry *entry) {
  return (entry->state == STATE_WRITTEN || entry->state == STATE_REGISTERED) &&
         entry->made != entry->ref;
}

/*
** The target of a ref that marking did not follow, because the field is ON COPY KEEP or an earlier
** step had met the target. Another field may still bring it into this step.
*/
typedef struct KeptTarget {
  Ref ref;
  int holders;       /* the strong refs that the step's copies have to it */
  bool is_looked_up; /* `is_alive` has been set */
  bool is_alive;
} KeptTarget;

typedef struct Copy {
  CopyMap map; /* must be first: the CopyMap methods cast it back to a Copy */
  Store *store;
  Catalog *catalog; /* retained, since copy_map may be read after the schema has changed */
  Walk walk;        /* over the originals, with a CopyEntry for each */
  const CopyOptions *options; /* of the innermost step */
  int open_hooks;             /* on_copy hooks that are waiting or running */
  RefMap placeholder_targets; /* the original that each placeholder stands for */
  RefList with_placeholders;  /* copies that hold placeholders */
  RefList registered;         /* originals whose hook-made copies have yet to be relinked */
  int linked_end;             /* copy_link has dealt with the entries below this index */
  bool in_step;               /* a step is running and none of its hooks is: no other may start */
  bool failed;                /* a step failed, so entries may name copies that were undone */
} Copy;

typedef struct CopyStep {
  Copy *copy;
  const RefList *roots;
  int first;     /* the index of the first entry that this step added */
  int roots_end; /* the entries from `first` to below this are roots */
  int end;       /* one past the last entry that it marked itself, and not through a hook */
  bool is_plan;  /* for copy_plan: the step only marks */
  Record *sets;  /* by Pool.index: the option "set", for each type that a root has */
  RefMap kept;   /* of KeptTarget */
} CopyStep;

static inline CopyEntry *copy_entry(const Copy *copy, int index) {
  return (CopyEntry *)copy->walk.met.at + index;
}

static inline CopyEntry *copy_find(const Copy *copy, Ref original) {
  return ref_map_find(&copy->walk.met, original);
}

/* The original's type. NULL if its ref finds nothing, or if the walk has not come to it. */
static inline const Pool *entry_type(const Copy *copy, const CopyEntry *entry) {
  return catalog_numbered(copy->catalog, entry->type);
}

/* Gives ENTRY, which is of TYPE, its copy. */
static inline void entry_set_copy(CopyEntry *entry, const Pool *type, CopyState state, Ref made) {
  assert(state >= STATE_SHARED && !entry_has_copy(entry));
  entry->type = pool_number(type);
  entry->state = (uint8_t)state;
  entry->made = made;
}

/* Whether ENTRY was added by STEP, and not by an earlier step. */
static inline bool step_has(const CopyStep *step, const CopyEntry *entry) {
  return entry >= copy_entry(step->copy, step->first);
}

/* Makes an empty Copy. The caller frees it with copy_map_release(&copy->map). */
int copy_new(Store *store, Copy **copy);

/* Adds the pairs of the option "map". In an import, the originals are refs of DOCUMENT. */
int copy_add_mapped(Copy *copy, const Document *document);

/* With "same_database": has each live outside object that "map" lacks stand for itself. */
int copy_add_outside(Copy *copy, const Document *document);

void copy_step_clear(CopyStep *step);

/* The option "set" as a record of TYPE, or NULL if there is no such option. */
int copy_step_set(CopyStep *step, const Pool *type, const Record **set);

/*
** Applies "set" to ROOT's copy, unless the step has already written those values with its row. That
** leaves dynamic values, and copies that a hook, "map" or an earlier step supplied.
*/
int copy_set_afterwards(CopyStep *step, const CopyEntry *root);

/*
** Reserves a ref for the copy of each of ORIGINALS, which are marked entries of ROOT's family. It
** sorts them first, so the copies lie in the same order as their originals.
*/
int copy_take_slots(Copy *copy, const Pool *root, SlotOrder *originals);

/* Phases 1 and 2 of a step. */
int copy_mark(CopyStep *step);
int copy_write(CopyStep *step);

/* What becomes of a ref whose target is not copied. */
typedef enum Fallback {
  FALLBACK_NULL,       /* it becomes NULL */
  FALLBACK_KEEP_ALIVE, /* it stays if its target is alive, and otherwise becomes NULL */
  FALLBACK_KEEP        /* it stays even if its target is dead, since the field is NOT NULL */
} Fallback;

Fallback copy_fallback(OnCopy rule, const Field *field);

/*
** What the copy HOLDER gets where its original has the ref TARGET: TARGET's copy if there is one, a
** placeholder if a hook may yet make one, and otherwise what FALLBACK says.
*/
int copy_resolve(CopyStep *step, Ref holder, Fallback fallback, Ref target, Ref *resolved);

/*
** Phase 4. Resolves the placeholders of the copies in `with_placeholders`, from index FIRST on.
** Once no hook is open, it also points the weak refs of hook-made copies at the copies of their
** targets.
*/
int copy_relink(CopyStep *step, int first);

/*
** After phase 4, once no hook is open: makes the new copies members of instances, as the option
** "link" says, and records which of their fields the other options gave.
*/
int copy_link(CopyStep *step);

/* For "link": true, after phase 1: refuses a root that would not get a copy of its own. */
int copy_check_linkable(const CopyStep *step);

/* Records the options "keep" and "null" as rules of the new INSTANCE. */
int copy_link_rules(const Copy *copy, Ref instance);

/* Records what the option "set" wrote with the row of ROOT's copy as overrides, if it is linked. */
int copy_link_set(CopyStep *step, const CopyEntry *root);

/* Runs after_copy, at each level that gives it, for the copy REF if that is still alive. */
int copy_run_after_hooks(Copy *copy, Ref original, Ref ref);

/* The error for a cycle that leads back to ENTRY while it is in STATE_HOOK_RUNNING. */
int copy_refuse_unregistered_cycle(const Copy *copy, const CopyEntry *entry);

#endif
