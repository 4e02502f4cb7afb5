/* Deep copies of pool objects. */
#ifndef COPYEXT_POOL_COPY_DEEP_H
#define COPYEXT_POOL_COPY_DEEP_H

#include "pool/copy/options.h"
#include "pool/store/store.h"

/*
** Replaces each of ROOTS, which may be 0, with its copy. JSON has the options, or is NULL. A call
** from a hook of a running copy joins that copy, so an original that has a copy already gets no
** second one.
*/
int deep_copy(Store *store, RefList *roots, const Value *json);

/* An entry of a RefMap: MADE, which may be 0, stands for the original REF. */
typedef struct RefPair {
  Ref ref, made;
} RefPair;

int ref_pairs_add(RefMap *pairs, Ref ref, Ref made);

/*
** As deep_copy, for use when no copy is running. The originals in PAIRS are treated as in the
** option "map", and a pair is appended for each object that the copy makes. PAIRS may be NULL.
*/
int deep_copy_paired(Store *store, RefList *roots, const CopyOptions *options, RefMap *pairs);

/* For register_copy: records MADE as the copy of ORIGINAL. Does nothing if no copy is running. */
int deep_copy_register(Store *store, Ref original, Ref made);

/* What a copy would do with one object. */
typedef struct PlannedObject {
  Object object;
  const char *action; /* "copy", "share", "hook" or "refuse" */
  Ref holder;         /* the object from which the copy first reaches it, or 0 for a root */
  const Field *field; /* the field of `holder` that leads to it, or NULL for a root */
} PlannedObject;

typedef int PlanVisitor(void *context, const PlannedObject *planned);

/* For copy_plan: visits what deep_copy would meet, given the options JSON. It writes nothing. */
int deep_copy_plan(Store *store, const RefList *roots, const Value *json, PlanVisitor *visitor,
                   void *context);

#endif
