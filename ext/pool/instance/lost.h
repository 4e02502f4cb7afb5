/*
** Deals with the members that are not present (placement.h), since the template has lost them or
** has put them where the instance does not follow it.
**
** Such a member is removed, unless it is "spared": it has an edit, or holds a spared member, or an
** override or something outside the instance holds it. A spared member stays where it is. If the
** template has lost its origin, it is unlinked with all that it holds.
*/
#ifndef COPYEXT_POOL_INSTANCE_LOST_H
#define COPYEXT_POOL_INSTANCE_LOST_H

#include "pool/instance/instance.h"

/* INSTANCE has been read, and is read again if this writes. Sets Instance.withheld. */
int lost_settle(Instance *instance);

/* Takes TARGET out of FIELD of HOLDER, unless that is NOT NULL. Call it once for each edge. */
int lost_cut_edge(Store *store, Ref holder, const Field *field, Ref target);

#endif
