/* The listener that turns the store's report of changes into entries of the history. */
#ifndef COPYEXT_POOL_HISTORY_RECORDER_H
#define COPYEXT_POOL_HISTORY_RECORDER_H

#include "pool/store/store.h"

extern const Listener history_listener;

#endif
