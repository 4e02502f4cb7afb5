/* The options of a declaration, such as `lifetime = counted`, and the values that they take. */
#ifndef COPYEXT_POOL_SCHEMA_OPTION_H
#define COPYEXT_POOL_SCHEMA_OPTION_H

#include "base/connection.h"

/* The hooks are neighbours, for loops from OPTION_ON_COPY to OPTION_LAST_HOOK. */
typedef enum Option {
  OPTION_COPY,
  OPTION_ON_COPY,
  OPTION_AFTER_COPY,
  OPTION_ON_REMOVE,
  OPTION_ON_CHANGE,
  OPTION_LAST_HOOK = OPTION_ON_CHANGE,
  OPTION_EXTENDS,
  OPTION_FINAL,
  OPTION_COPY_OWNER,
  OPTION_HISTORY,
  OPTION_ARRAYS,
  OPTION_LIFETIME,
  OPTION_COUNT
} Option;

/* The choices of `copy` and `lifetime`. COPY_BY_HOOK is what on_copy implies. */
typedef enum CopyMode { COPY_FIELDS, COPY_SHARE, COPY_NEVER, COPY_BY_HOOK } CopyMode;
typedef enum Lifetime { LIFE_MANUAL, LIFE_COUNTED, LIFE_UNIQUE, LIFE_TRACED } Lifetime;

const char *option_name(Option option);
int option_find(Connection *connection, const char *name, Option *option);

/* The NULL-terminated values that OPTION takes, or NULL if it takes a name. */
const char *const *option_choices(Option option);

/*
** The index of a user's TEXT in option_choices(OPTION), or 0 if OPTION takes a name. So
** `final = yes` and `copy_owner = parent` give 1.
*/
int option_find_choice(Connection *connection, Option option, const char *text, int *choice);

#endif
