/*
** Refuses to put a member of an instance inside that instance's template, or inside anything that
** the template follows. Each refresh would then copy the instance into itself once more.
**
** Only the object that gains a holder is looked at, and not all that it holds, or any write might
** have to walk the whole database. A refresh finds the rest: see refresh.c.
*/
#ifndef COPYEXT_POOL_INSTANCE_CONTAINMENT_H
#define COPYEXT_POOL_INSTANCE_CONTAINMENT_H

#include "pool/store/changes.h"

/* Notes the objects that CHANGE gives a holder. */
int containment_note(Store *store, const StoreChange *change);

/* The same for one object. */
int containment_note_held(Store *store, Ref ref, Ref holder);

/* Listener.settle checks the noted objects, and Listener.forget drops them. */
int containment_check(Store *store);
void containment_forget(Store *store);

/* The error for MEMBER, which is inside the template of its INSTANCE. */
int containment_refuse(Store *store, Ref member, Ref instance);

#endif
