/*
** Runs hooks. A hook is one INSERT, with bound values, into a table or view of the pool's own
** database. Whatever code then runs is a trigger, under SQLite's own rules for triggers.
*/
#ifndef COPYEXT_POOL_STORE_HOOKS_H
#define COPYEXT_POOL_STORE_HOOKS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum { HOOK_MOST_DEPTH = 100 };

/* What a hook is told of one object. */
typedef struct HookRow {
  Ref ref;
  const Record *record; /* its fields */
  Ref original;         /* for after_copy */

  /* For on_change. */
  const char *change;
  const Record *former; /* the old values that may differ from `record`; NULL if there are none */
  bool is_replay;
} HookRow;

/* Runs the HOOK that LEVEL declares. */
int hook_run(Store *store, const Pool *level, Option hook, const HookRow *row);

/* Which columns a hook has for a field hp: `hp`, "$old_hp", both or neither. */
typedef unsigned FieldUse;
enum { USE_VALUE = 1, USE_FORMER = 2 };

/* The use of FIELD by all the on_change hooks that objects of TYPE have. */
int hooks_use_of_field(Store *store, const Pool *type, const Field *field, FieldUse *use);

/*
** For a field that is being renamed. A hook's columns are filled by name, so one left with the old
** name would silently get NULL. This fails if LEVEL's HOOK has such a column.
*/
int hook_check_renamed(Store *store, const Pool *level, Option hook, const Field *before,
                       const Field *after);

/* Frees the store's cache of which columns the hooks' tables have. */
void hooks_forget_targets(Store *store);

#endif
