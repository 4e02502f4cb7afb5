/*
** The listener that runs the on_change hooks.
**
** While a call works, it notes each object that is "touched", with the values that the object is
** about to lose. When the outermost write settles, it compares each with what is stored, and gives
** the hooks one row if they differ. So a change that was taken back, or that failed inside a hook
** which caught the error, gives no row.
**
** What the hooks write touches more objects. Those make the next "round".
*/
#ifndef COPYEXT_POOL_STORE_ON_CHANGE_H
#define COPYEXT_POOL_STORE_ON_CHANGE_H

#include "pool/store/store.h"

enum { ON_CHANGE_MOST_ROUNDS = 100 };

extern const Listener on_change_listener;

#endif
