/*
** The state of a deep copy, shared by the files that carry it out.
**
** A copy goes in steps, one for each call of deep_copy: the outermost, and any that its hooks
** make. A step
**
**   1. marks all that its roots reach, counting the holders that each copy will have (mark.c);
**   2. takes slots and writes the plain objects, each row once (write.c);
**   3. runs the on_copy hooks of the others (deep.c);
**   4. relinks the refs that it could not know when it wrote them (relink.c).
**
** While any hook has yet to finish, a ref whose target has no copy may still get one. It is written
** as a placeholder: a ref of family 0, which finds nothing, yet satisfies NOT NULL and UNIQUE. So
** every plain copy is an ordinary object by the time a hook runs, and the store knows nothing of
** copies under way. A copy without hooks has no steps 3 and 4.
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

/* What the copy has done with an original. From STATE_SHARED on, the original has a copy. */
typedef enum CopyState {
  STATE_UNSEEN,  /* the walk has not come to it, or has found it dead */
  STATE_MARKED,  /* to be copied field by field */
  STATE_REFUSED, /* it cannot be copied; only a plan goes on after that */
  STATE_HOOK_WAITING,
  STATE_HOOK_RUNNING,
  STATE_TO_SHARE,
  STATE_SHARED,     /* it is its own copy */
  STATE_WRITTEN,    /* its copy has a ref, and is written by the end of the step */
  STATE_REGISTERED, /* a hook made its copy */
  STATE_MAPPED      /* the option "map" gave its copy */
} CopyState;

/* What is kept for each original. A large copy needs little else, so this is packed tightly. */
typedef struct CopyEntry {
  union {
    TracedEntry trace; /* until it has a copy */
    struct {
      Ref ref;
      Ref made; /* from then on */
    };
  };
  int holders; /* the strong refs that its copy will get from the copies of its own step */
  PoolNumber type;
  uint8_t state;
} CopyEntry;

static inline bool entry_has_copy(const CopyEntry *entry) {
  return entry->state >= STATE_SHARED;
}

/* A target that a step refers to and does not enter. */
typedef struct KeptTarget {
  Ref ref;
  int holders; /* the strong refs that the step's copies have to it */
  bool is_looked_up, is_alive;
} KeptTarget;

typedef struct Copy {
  CopyMap map;
  Store *store;
  Catalog *catalog;
  Walk walk;                  /* over the originals, with a CopyEntry for each */
  const CopyOptions *options; /* of the innermost step */
  int open_hooks;             /* on_copy hooks that are waiting or running */
  RefMap awaited;             /* the targets of placeholders, by slot */
  RefList unfinished;         /* copies that hold placeholders */
  RefList registered;         /* originals whose copies a hook made, and has yet to be relinked */
  bool in_step;               /* and not in one of its hooks, so that the entries must not move */
  bool failed;                /* a step failed, so entries may name copies that were undone */
} Copy;

typedef struct CopyStep {
  Copy *copy;
  const RefList *roots;
  int first, first_reached; /* the step's entries begin with its new roots */
  bool planning;
  Record *sets; /* by Pool.index: the option "set", for each type that a root has */
  RefMap kept;  /* of KeptTarget */
  Ref holder;   /* the copy whose refs are being resolved */
} CopyStep;

static inline CopyEntry *copy_entry(const Copy *copy, int index) {
  return (CopyEntry *)copy->walk.met.at + index;
}

static inline CopyEntry *copy_find(const Copy *copy, Ref original) {
  return ref_map_find(&copy->walk.met, original);
}

/* NULL if the ref finds nothing, or if the walk has not come to it. */
static inline const Pool *entry_type(const Copy *copy, const CopyEntry *entry) {
  return catalog_numbered(copy->catalog, entry->type);
}

/* Gives ENTRY, which is of TYPE, its copy. */
static inline void entry_set_copy(CopyEntry *entry, const Pool *type, CopyState state, Ref made) {
  assert(state >= STATE_SHARED);
  entry->type = pool_number(type);
  entry->state = (uint8_t)state;
  entry->made = made;
}

/* Whether STEP itself has met ENTRY, and not an outer one. */
static inline bool step_has(const CopyStep *step, const CopyEntry *entry) {
  return entry >= copy_entry(step->copy, step->first);
}

/* The copy has one reference, for copy_map_release. */
int copy_new(Store *store, Copy **copy);

/* Enters the pairs of the option "map". Given a DOCUMENT, the originals are refs of that. */
int copy_add_mapped(Copy *copy, const Document *document);

void copy_step_clear(CopyStep *step);

/* The option "set" as a record of TYPE, or NULL if there is no such option. */
int copy_step_set(CopyStep *step, const Pool *type, const Record **set);

/* Applies "set" to a root's copy that is dynamic, or that the step did not write itself. */
int copy_set_afterwards(CopyStep *step, const CopyEntry *root);

/* ORIGINALS are all of ROOT's family. It sorts them, and their copies come in that order. */
int copy_take_slots(Copy *copy, const Pool *root, SlotOrder *originals);

int copy_mark(CopyStep *step);
int copy_write(CopyStep *step);

/* What becomes of a ref whose target is not copied. */
typedef enum Fallback {
  FALLBACK_NULL,
  FALLBACK_KEEP_ALIVE,
  FALLBACK_KEEP /* even if it is dead, there being no NULL to put in its place */
} Fallback;

Fallback copy_fallback(OnCopy rule, const Field *field);

/* What the copy `step->holder` gets in place of the ref TARGET. */
int copy_resolve(CopyStep *step, Fallback fallback, Ref target, Ref *resolved);

/* Relinks the unfinished copies from number FIRST on and, once no hook is open, hook-made ones. */
int copy_relink(CopyStep *step, int first);

/* Runs after_copy, at each level that gives it, for the copy REF if that is still alive. */
int copy_run_after_hooks(Copy *copy, Ref original, Ref ref);

int copy_refuse_early_return(const Copy *copy, const CopyEntry *entry);

#endif
