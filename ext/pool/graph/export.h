/* The first half of a deep copy: a graph, written as a document. */
#ifndef COPYEXT_POOL_GRAPH_EXPORT_H
#define COPYEXT_POOL_GRAPH_EXPORT_H

#include "pool/store/store.h"

/* ROOTS has one ref, unless IS_ARRAY. A root may be 0, but not dead. */
int export_graph(Store *store, const RefList *roots, bool is_array, Value *document);

#endif
