/*
** The state of a deep copy, shared by the files that carry it out.
**
** A copy goes in steps, one for each call of deep_copy: the outermost, and any that its hooks
** make. A step
**
**   1. marks all that its roots reach, counting the holders that each copy will have (mark.c);
**   2. takes slots and writes the plain objects, each row once (write.c);
**   3. runs the on_copy hooks of the others (deep.c);
**   4. mends the refs that it could not know when it wrote them (relink.c).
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
#include "pool/store/record.h"

/* Of an original's entry. Its `value` is the way to it and, from STATE_SHARED on, its copy. */
typedef enum CopyState {
  STATE_UNSEEN, /* and, once the walk has passed it, dead */
  STATE_MARKED,
  STATE_REFUSED, /* only in a plan */
  STATE_HOOK_WAITING,
  STATE_HOOK_RUNNING,
  STATE_TO_SHARE,
  STATE_SHARED,
  STATE_WRITTEN,
  STATE_REGISTERED,
  STATE_MAPPED
} CopyState;

static inline bool entry_has_copy(const RefEntry *entry) {
  return entry->state >= STATE_SHARED;
}

typedef struct Copy {
  CopyMap map;
  Store *store;
  Catalog *catalog;
  Walk walk;                  /* an entry's `count` is that of its holders within its own step */
  const CopyOptions *options; /* of the innermost step */
  int open_hooks;             /* on_copy hooks that are waiting or running */
  RefMap awaited;             /* the targets of placeholders, by slot */
  RefList unfinished;         /* copies that hold placeholders */
  RefList registered;         /* originals whose copies a hook made, and has yet to be mended */
  bool in_step;               /* and not in one of its hooks, so that the entries must not move */
  bool failed;                /* a step failed, so entries may name copies that were undone */
} Copy;

typedef struct CopyStep {
  Copy *copy;
  const RefList *roots;
  int first, first_reached; /* the step's entries begin with its new roots */
  bool planning;
  Record *sets; /* by Pool.index: the option "set", for each type that a root has */
  RefMap kept;  /* targets that the step does not enter; `count` is of strong refs to each */
  Ref holder;   /* the copy whose refs are being resolved */
} CopyStep;

/* The copy has one reference, for copy_map_release. */
int copy_new(Store *store, Copy **copy);

/* Enters the pairs of the option "map". Given a DOCUMENT, the originals are refs of that. */
int copy_add_mapped(Copy *copy, const Document *document);

void copy_step_clear(CopyStep *step);

/* The option "set" as a record of TYPE, or NULL if there is no such option. */
int copy_step_set(CopyStep *step, const Pool *type, const Record **set);

/* Applies "set" to a root's copy that is dynamic, or that the step did not write itself. */
int copy_set_afterwards(CopyStep *step, const RefEntry *root);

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

/* Mends the unfinished copies from number FIRST on and, once no hook is open, hook-made ones. */
int copy_relink(CopyStep *step, int first);

/* Runs after_copy, at each level that gives it, for the copy REF if that is still alive. */
int copy_run_after_hooks(Copy *copy, Ref original, Ref ref);

int copy_refuse_early_return(const Copy *copy, const RefEntry *entry);

#endif
