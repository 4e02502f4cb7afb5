/*
** A "clone" is a new object whose fields come from an existing one, its "original". clone_objects
** does the work of batch_add for many clones, with two statements for each table. The rows never
** become Records, and only a small buffer of them is in memory at a time.
*/
#ifndef COPYEXT_POOL_STORE_CLONE_H
#define COPYEXT_POOL_STORE_CLONE_H

#include "pool/store/store.h"

/* How the fields of the originals become those of the clones. Embed it in a larger struct. */
typedef struct CloneRules {
  /* The ON COPY rule for FIELD in objects of TYPE. */
  OnCopy (*rule)(struct CloneRules *self, const Pool *type, const Field *field);
  /* Replaces *REF, which FIELD of the original has, with what the clone HOLDER is to have. */
  int (*map_ref)(struct CloneRules *self, Ref holder, const Field *field, OnCopy rule, Ref *ref);
} CloneRules;

/* False if a level of TYPE declares more fields than a Feed can carry in one row. */
bool clone_supports(const Pool *type);

/*
** Writes COUNT clones, whose originals are all of exactly TYPE, and in slot order. ON COPY SUFFIX
** adds no counter here, so a UNIQUE value that is taken is an error.
*/
int clone_objects(Store *store, const Pool *type, CloneRules *rules, const Clone *clones,
                  int count);

#endif
