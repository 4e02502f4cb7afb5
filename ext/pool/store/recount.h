/* Keeps the holder counts right when pool_alter adds, drops or modifies a ref field. */
#ifndef COPYEXT_POOL_STORE_RECOUNT_H
#define COPYEXT_POOL_STORE_RECOUNT_H

#include "pool/store/store.h"

typedef struct Recount {
  bool is_needed;  /* the field is new or gone, or its kind or target pool has changed */
  bool was_strong; /* the old field was a REF */
  RefMap released; /* of RefCount: what the field held before */
} Recount;

/* Runs before the tables change. BEFORE is NULL for a new field, and AFTER for a dropped one. */
int recount_begin(Store *store, const Field *before, const Field *after, Recount *recount);

/* Runs after the tables change, inside store_write. AFTER is the field in the reloaded catalog. */
int recount_finish(Store *store, const Field *after, const Recount *recount);

void recount_clear(Recount *recount);

/* For a family that has become `lifetime = unique`: refuses an object that has two holders. */
int recount_check_unique(Store *store, const Pool *root);

#endif
