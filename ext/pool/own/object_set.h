/*
** Finds which members of a set of objects something outside the set holds, in time that depends
** on the set alone: a member's holder count, less the refs that other members have to it.
*/
#ifndef COPYEXT_POOL_OWN_OBJECT_SET_H
#define COPYEXT_POOL_OWN_OBJECT_SET_H

#include "pool/graph/walk.h"

/* Who else is a member, besides those given. Objects of `share` pools join only if given. */
typedef enum SetReach {
  SET_GIVEN,  /* nobody */
  SET_OWNED,  /* all that they reach, but not through ON COPY KEEP */
  SET_REACHED /* all that they reach */
} SetReach;

typedef struct ObjectSet {
  Walk walk;
  SetReach reach;
  RefMap unfollowed; /* of RefCount: the members' refs along edges that were not followed */
  RefList survivors; /* members that stay, as a queue */
} ObjectSet;

ObjectSet object_set_new(Store *store, SetReach reach);
void object_set_clear(ObjectSet *set);

/* Gives a member. All come before object_set_count_holders. */
int object_set_add(ObjectSet *set, Ref ref);
int object_set_count_holders(ObjectSet *set);

/* The first member that is held from outside. It has no type if there is none. */
Object object_set_first_held(const ObjectSet *set);

/* Makes a member count as held from outside, or as forced whoever holds it. */
void object_set_protect(ObjectSet *set, Ref ref);
void object_set_force_removal(ObjectSet *set, Ref ref);

/* After object_set_count_holders, protects REF, member or not, and the values of its consumed
 * fields. */
int object_set_protect_in_use(ObjectSet *set, Ref ref);

/* Removes each member that is neither held from outside nor reached from one that is. */
int object_set_remove_unheld(ObjectSet *set, i64 *count);

#endif
