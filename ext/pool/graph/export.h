/* graph_export: writes what a deep copy would copy as a JSON document. See format.h. */
#ifndef COPYEXT_POOL_GRAPH_EXPORT_H
#define COPYEXT_POOL_GRAPH_EXPORT_H

#include "pool/store/store.h"

/* ROOTS has one ref, unless IS_ARRAY. A root may be 0, but not dead. OPTIONS may be NULL. */
int export_graph(Store *store, const RefList *roots, bool is_array, const Value *options,
                 Value *document);

#endif
