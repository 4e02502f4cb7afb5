/* Deep copies of pool objects. */
#ifndef COPYEXT_POOL_COPY_DEEP_H
#define COPYEXT_POOL_COPY_DEEP_H

#include "pool/store/store.h"

/*
** Replaces each of ROOTS, which may be 0, with its copy. OPTIONS is JSON or NULL. Inside a hook of
** a running copy, it continues that one.
*/
int deep_copy(Store *store, RefList *roots, const Value *options);

/* Records a pair in the running copy, if there is one. */
int deep_copy_register(Store *store, Ref original, Ref made);

/* What a copy would do with one object. HOLDER is 0, and FIELD NULL, for a root. */
typedef struct PlannedObject {
  Object object;
  const char *action;
  Ref holder;
  const Field *field;
} PlannedObject;

typedef int PlanVisitor(void *context, const PlannedObject *planned);

int deep_copy_plan(Store *store, const RefList *roots, const Value *json, PlanVisitor *visitor,
                   void *context);

#endif
