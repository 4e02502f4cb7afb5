/*
** Runs hooks. A hook is one INSERT, with bound values, into a table or view of the pool's own
** database. Whatever code then runs is a trigger, under SQLite's own rules for triggers.
** Finalizers wait their turn in a queue (finalizers.c).
*/
#ifndef COPYEXT_POOL_STORE_HOOKS_H
#define COPYEXT_POOL_STORE_HOOKS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum { HOOK_MOST_DEPTH = 100 };

/* Runs the HOOK that LEVEL gives, for the object REF whose fields are in RECORD. */
int hook_run(Store *store, const Pool *level, Option hook, Ref ref, Ref original,
             const Record *record);

/* Whether the table of the HOOK that LEVEL gives exists, and has a column that FIELD fills. */
int hook_has_column(Store *store, const Pool *level, Option hook, const Field *field, bool *has);

/* Queues the finalizers of an object that is being removed, and takes over its RECORD. */
int hooks_queue_finalizers(Store *store, Ref ref, Record *record);

/* The same for the levels below KEPT alone, which a change of type takes from the object. */
int hooks_queue_level_finalizers(Store *store, Ref ref, Record *record, const Pool *kept);

/* Empties the queue. Inside a finalizer it does nothing, so finalizers never nest. */
int hooks_run_finalizers(Store *store);

/* Drops what was queued after the first COUNT. */
void hooks_cancel_finalizers(Store *store, int count);

/* Forgets which columns the hooks' tables have. Due before the store's catalog goes. */
void hooks_forget_targets(Store *store);

#endif
