/* Draws graphs, as text for Graphviz. */
#ifndef COPYEXT_POOL_GRAPH_DOT_H
#define COPYEXT_POOL_GRAPH_DOT_H

#include "pool/store/store.h"

/*
** Draws what ROOTS, which may be 0 or dead, reach through strong refs. With several roots, each
** gets a "frame": a box around the objects that only it reaches. TITLES is NULL, or has a title
** for each root's frame.
*/
int dot_draw(Store *store, const RefList *roots, const Value *titles, Value *text);

#endif
