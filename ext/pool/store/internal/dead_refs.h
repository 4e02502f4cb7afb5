/* ON REMOVE: takes a dead ref out of the fields that have that marker. See upkeep.h. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_DEAD_REFS_H
#define COPYEXT_POOL_STORE_INTERNAL_DEAD_REFS_H

#include "pool/store/store.h"

/*
** Fails if a referrer's loan or CHECK forbids it. A consumed field is left as it is, since nobody
** can read it until it is written again.
*/
int dead_refs_clear(Store *store, Ref dead);

#endif
