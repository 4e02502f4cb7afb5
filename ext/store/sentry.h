/*
** A pool's own table asks about open accesses at COMMIT, but not once it has been dropped, even if
** ROLLBACK TO brings it back with its accesses. copyext_sentry, which is never dropped, then asks.
*/
#ifndef COPYEXT_STORE_SENTRY_H
#define COPYEXT_STORE_SENTRY_H

#include "store/store.h"

int sentry_register(Stores *stores);

/* Has the sentry check the end of the current transaction. It takes the write lock of main. */
int sentry_post(Store *store);

#endif
