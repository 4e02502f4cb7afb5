/*
** Runs hooks. A hook is one INSERT, with bound values, into a table or view of the pool's own
** database. Whatever code then runs is a trigger, under SQLite's own rules for triggers.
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

/* Forgets which columns the hooks' tables have. Due when the store is freed. */
void hooks_forget_targets(Store *store);

#endif
