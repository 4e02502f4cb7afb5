/* Handing the value of a field to the caller, for good or for a while. */
#ifndef COPYEXT_OWN_TRANSFER_H
#define COPYEXT_OWN_TRANSFER_H

#include "store/record.h"
#include "store/store.h"

/* Empties the strong FIELD, unless something else holds a part of what it held. */
int transfer_move(Store *store, const Object *holder, const Field *field, Value *moved);

/* Opens an exclusive access to FIELD, which from now on holds nothing. */
int transfer_consume(Store *store, const Object *holder, const Field *field, Value *consumed);

#endif
