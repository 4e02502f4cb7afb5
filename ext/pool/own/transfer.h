/* Handing what is in a field or under a key to the caller, for good or for a while. */
#ifndef COPYEXT_POOL_OWN_TRANSFER_H
#define COPYEXT_POOL_OWN_TRANSFER_H

#include "pool/dynamic/place.h"

/* Empties the strong PLACE, unless something else holds a part of what it held. */
int transfer_move(Store *store, const Place *place, Value *moved);

/* Opens an exclusive access to PLACE, which from now on holds nothing. */
int transfer_consume(Store *store, const Place *place, Value *consumed);

#endif
