/*
** Finds which members of a set of objects something outside the set holds, in time that depends
** on the set alone: a member's holder count, less the refs that other members have to it.
*/
#ifndef COPYEXT_GRAPH_CENSUS_H
#define COPYEXT_GRAPH_CENSUS_H

#include "graph/walk.h"

/* Who else is a member, besides those given. Objects of `share` pools join only if given. */
typedef enum CensusReach {
  CENSUS_GIVEN,  /* nobody */
  CENSUS_OWNED,  /* all that they reach, but not through ON COPY KEEP */
  CENSUS_REACHED /* all that they reach */
} CensusReach;

/* Start with `Census census = {walk_over(store), reach}`. */
typedef struct Census {
  Walk walk;
  CensusReach reach;
  RefMap unfollowed; /* how many refs the members have to each, where those were not followed */
  RefList spreading;
} Census;

void census_clear(Census *census);

/* Gives a member. All come before census_take. */
int census_add(Census *census, Ref ref);
int census_take(Census *census);

/* The first member that is held from outside, or NULL. */
const RefEntry *census_first_held(const Census *census);

/* Makes a member count as held from outside, or as doomed whoever holds it. */
void census_protect(Census *census, Ref ref);
void census_doom(Census *census, Ref ref);

/* After census_take, protects REF, member or not, and the values of its consumed fields. */
int census_protect_in_use(Census *census, Ref ref);

/* Removes each member that is neither held from outside nor reached from one that is. */
int census_remove_unheld(Census *census, i64 *count);

#endif
