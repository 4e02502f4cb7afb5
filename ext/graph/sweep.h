/*
** Removes garbage that has finalizers, as if each object had lost its last holder: a finalizer
** finds what its object held, unless a cycle leads back from there, and may give it a new holder.
*/
#ifndef COPYEXT_GRAPH_SWEEP_H
#define COPYEXT_GRAPH_SWEEP_H

#include "store/store.h"

/*
** Nothing holds the objects of GARBAGE but they themselves. DOOMED, which may be 0, is the one
** exception: it goes first, whoever holds it. Adds those that it removes to *COUNT.
*/
int sweep_remove(Store *store, const RefMap *garbage, Ref doomed, i64 *count);

#endif
