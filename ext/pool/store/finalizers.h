/* The queue of removed objects whose on_remove hooks have yet to run. */
#ifndef COPYEXT_POOL_STORE_FINALIZERS_H
#define COPYEXT_POOL_STORE_FINALIZERS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Queues the finalizers of an object that is being removed, and takes over its RECORD. */
int finalizers_queue(Store *store, Ref ref, Record *record);

/* The same for the levels below KEPT alone, which a change of type takes from the object. */
int finalizers_queue_levels(Store *store, Ref ref, Record *record, const Pool *kept);

/* Empties the queue. Inside a finalizer it does nothing, so finalizers never nest. */
int finalizers_run(Store *store);

/* Drops what was queued after the first COUNT. */
void finalizers_cancel(Store *store, int count);

#endif
