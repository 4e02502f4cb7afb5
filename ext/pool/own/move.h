/* pool_move and pool_consume: both give the caller the value in a field or under a key. */
#ifndef COPYEXT_POOL_OWN_MOVE_H
#define COPYEXT_POOL_OWN_MOVE_H

#include "pool/dynamic/place.h"

/*
** Empties PLACE, which must take strong refs, and returns what it held. It is an error if anything
** else holds a part of the graph that those refs reach. OPTIONS are those of pool_move, or NULL.
*/
int move_out(Store *store, const Place *place, const Value *options, Value *moved);

/* Returns the value in PLACE, which is then consumed: unreadable until it is written again. */
int move_consume(Store *store, const Place *place, Value *consumed);

#endif
