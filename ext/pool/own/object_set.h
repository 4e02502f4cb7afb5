/*
** Finds which members of a set of objects are "held from outside": retained, or the target of a
** strong ref from an object that is no member. That is so if a member's holder count exceeds the
** refs that members have to it, so only the members need be read.
**
** Add the members, call object_set_count_holders, and then ask or remove.
*/
#ifndef COPYEXT_POOL_OWN_OBJECT_SET_H
#define COPYEXT_POOL_OWN_OBJECT_SET_H

#include "pool/graph/walk.h"

/* Which objects join the set besides those added. One of a `copy = share` pool never does. */
typedef enum SetReach {
  SET_GIVEN,  /* none: for pool_collect */
  SET_OWNED,  /* all that they reach, except through ON COPY KEEP: for deep_remove */
  SET_REACHED /* all that they reach: for pool_move */
} SetReach;

typedef struct ObjectSet {
  Walk walk; /* with a SetEntry for each object met */
  SetReach reach;
  RefMap unfollowed; /* of RefCount: the members' refs along edges that were not followed */
  RefList survivors; /* members that must not be removed: the queue of find_survivors */
} ObjectSet;

ObjectSet object_set_new(Store *store, SetReach reach);
void object_set_clear(ObjectSet *set);

/* Adds a member. No more can be added after object_set_count_holders. */
int object_set_add(ObjectSet *set, Ref ref);
/* Finds the other members, and counts for each member its holders outside the set. */
int object_set_count_holders(ObjectSet *set);

/* The first member that is held from outside. It has no type if there is none. */
Object object_set_first_held(const ObjectSet *set);

/*
** After object_set_count_holders: visits each weak ref to a member from an object that is none. An
** INVERSE is left out, since it only repeats a ref that the member has.
*/
int object_set_visit_weak_outsiders(const ObjectSet *set, EdgeVisitor *visitor, void *context);

/* Treats REF, if it is a member, as held from outside whatever its count says. */
void object_set_protect(ObjectSet *set, Ref ref);

/* After object_set_count_holders: has the member REF removed even if it is held from outside. */
void object_set_force_removal(ObjectSet *set, Ref ref);

/*
** After object_set_count_holders: protects REF, on which an access or a loan is open. If REF is no
** member, its targets are protected, since a consumed field of it adds nothing to their counts.
*/
int object_set_protect_in_use(ObjectSet *set, Ref ref);

/* Removes each member that is neither held from outside nor reached from one that is. */
int object_set_remove_unheld(ObjectSet *set, i64 *count);

#endif
