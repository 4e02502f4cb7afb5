/*
** Carries out a write of an INVERSE field, such as node.parent, by moving the object between the
** fields that it is derived from, such as two nodes' `children`. Those moves are the caller's own
** changes, and not upkeep.
*/
#ifndef COPYEXT_POOL_STORE_REPARENT_H
#define COPYEXT_POOL_STORE_REPARENT_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/*
** Moves the object REF to the end of each holder that RECORD gives for an INVERSE field, unless it
** is in that holder already. NULL only takes it out, as list_take does. The INVERSE field itself is
** left to the caller, or else to upkeep.h.
*/
int reparent(Store *store, Ref ref, const Record *record);

/* The same for an object that RECORD has just added. NULL means only that no holder was given. */
int reparent_new(Store *store, Ref ref, const Record *record);

#endif
