/* The queue of removed objects whose finalizers, the on_remove hooks, have yet to run. */
#ifndef COPYEXT_POOL_STORE_FINALIZERS_H
#define COPYEXT_POOL_STORE_FINALIZERS_H

#include "pool/store/store.h"

/*
** Reads OBJECT's fields, which are about to go, and queues its finalizers. KEPT is NULL for a
** removal. For a change of type it is the last level that stays, and only those below it count.
*/
int finalizers_queue(Store *store, const Object *object, const Pool *kept);

/* Runs the queued finalizers. Inside a finalizer it does nothing, so finalizers never nest. */
int finalizers_run(Store *store);

/* Drops what was queued after the first COUNT. */
void finalizers_cancel(Store *store, int count);

#endif
