/*
** Undo and redo.
**
** While history is on, recorder.h logs an entry for each change to a "recorded" pool, which is any
** that does not say `history = no`. A "step" is a run of entries that are undone together, and a
** "replay" is the undoing or redoing of one. See entry.h for an entry, and log.h for the tables.
**
** A removed object keeps its slot for as long as some step could bring it back. The slot is then
** freed as usual, with its next generation. So a ref names one object, whatever is undone.
*/
#ifndef COPYEXT_POOL_HISTORY_HISTORY_H
#define COPYEXT_POOL_HISTORY_HISTORY_H

#include "pool/store/store.h"

/* These three must be all the work of an outermost store_write. */
int history_step(Store *store, const Value *label, i64 *number);
int history_forget(Store *store, i64 keep, i64 *dropped);

/* LABEL is left absent if there is no step to replay. The caller clears it. */
int history_replay(Store *store, bool is_undo, Value *label);

/* Forgets every step, and records nothing more under this catalog. History stays on. */
int history_restart(Store *store);

#endif
