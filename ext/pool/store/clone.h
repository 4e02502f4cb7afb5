/*
** batch_add for many objects whose fields come from existing ones, with two statements for each
** table. The rows never become Records, and no more than a small buffer of them is in memory.
*/
#ifndef COPYEXT_POOL_STORE_CLONE_H
#define COPYEXT_POOL_STORE_CLONE_H

#include "pool/store/store.h"

/* How the fields of the originals become those of the clones. Embed it in a larger struct. */
typedef struct CloneRules {
  OnCopy (*rule)(struct CloneRules *self, const Pool *type, const Field *field);
  /* Replaces *REF, which FIELD of the original has, with what the clone HOLDER is to have. */
  int (*map_ref)(struct CloneRules *self, Ref holder, const Field *field, OnCopy rule, Ref *ref);
} CloneRules;

/* False if a level of TYPE has more fields than a statement can hand over at once. */
bool clone_supports(const Pool *type);

/* The originals are of TYPE, and in slot order. A suffix gets no counter. */
int clone_objects(Store *store, const Pool *type, CloneRules *rules, const Clone *clones,
                  int count);

#endif
