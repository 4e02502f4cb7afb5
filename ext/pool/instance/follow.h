/* Brings one instance up to date with its template. */
#ifndef COPYEXT_POOL_INSTANCE_FOLLOW_H
#define COPYEXT_POOL_INSTANCE_FOLLOW_H

#include "pool/instance/instance.h"

/* Which of the fields that follow are to take their origins' values. */
typedef struct FollowScope {
  /* Refs, lists and types go together, since an object may have moved from one to another. */
  bool structure;
  const OverrideList *values; /* the plain fields that have an OVERRIDE_FIELD here; NULL for all */
} FollowScope;

/* INSTANCE has been read, and must be read again before any further use. */
int instance_follow(Instance *instance, FollowScope scope);

/* Appends to PAIRS, for deep_copy_paired, what the instance has for each source that it knows. */
int follow_list_pairs(const Instance *instance, RefMap *pairs);

#endif
