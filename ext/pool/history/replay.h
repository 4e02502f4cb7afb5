/* Undoes or redoes one step, by swapping each of its entries with what is stored: see entry.h. */
#ifndef COPYEXT_POOL_HISTORY_REPLAY_H
#define COPYEXT_POOL_HISTORY_REPLAY_H

#include "pool/history/log.h"

/* Until the outermost write ends, no hook may write a pool, and nothing is recorded. */
int replay_step(Store *store, const Step *step, bool is_undo);

#endif
