/* The part of copyext_check that looks at the history. */
#ifndef COPYEXT_POOL_HISTORY_CHECK_H
#define COPYEXT_POOL_HISTORY_CHECK_H

#include "pool/store/store.h"

/* Fails with the first fault that it finds. */
int history_check(Store *store);

#endif
