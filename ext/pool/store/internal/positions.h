/*
** Finds a position for a new item of a typed list. Positions only have to rise, so they are given
** with wide gaps (see position_of_index). An item that goes between two others seldom moves any.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_POSITIONS_H
#define COPYEXT_POOL_STORE_INTERNAL_POSITIONS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* The position of a new last item, in a list whose items_end is END. */
int positions_at_end(const Field *field, Ref holder, i64 end, i64 *position);

/* Gives a free *POSITION just before the item at NEXT. It may move that item and a few after it. */
int positions_before(Store *store, const Object *holder, const Field *field, i64 next,
                     i64 *position);

#endif
