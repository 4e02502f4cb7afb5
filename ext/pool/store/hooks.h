/*
** Runs hooks. A hook is one INSERT, with bound values, into a table or view of the pool's own
** database. Whatever code then runs is a trigger, under SQLite's own rules for triggers.
*/
#ifndef COPYEXT_POOL_STORE_HOOKS_H
#define COPYEXT_POOL_STORE_HOOKS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum { HOOK_MOST_DEPTH = 100 };

/*
** Runs the HOOK that LEVEL declares, for the object REF whose fields are in RECORD. ORIGINAL is for
** after_copy, and is otherwise 0.
*/
int hook_run(Store *store, const Pool *level, Option hook, Ref ref, Ref original,
             const Record *record);

/* Whether the table of LEVEL's HOOK exists, and has a column that FIELD fills. */
int hook_has_column(Store *store, const Pool *level, Option hook, const Field *field, bool *has);

/* Frees the store's cache of which columns the hooks' tables have. */
void hooks_forget_targets(Store *store);

#endif
