/* Draws graphs, as text for Graphviz. */
#ifndef COPYEXT_POOL_GRAPH_DOT_H
#define COPYEXT_POOL_GRAPH_DOT_H

#include "pool/store/store.h"

/*
** Draws what ROOTS, which may be 0 or dead, reach through strong refs. What only one of several
** roots reaches goes in that root's frame. TITLES is NULL, or has a title for each root.
*/
int dot_draw(Store *store, const RefList *roots, const Value *titles, Value *text);

#endif
