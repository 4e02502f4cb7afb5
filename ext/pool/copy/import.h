/* The second half of a deep copy: new objects, made from what graph_export wrote. */
#ifndef COPYEXT_POOL_COPY_IMPORT_H
#define COPYEXT_POOL_COPY_IMPORT_H

#include "pool/store/store.h"

/* Appends the new roots to ROOTS. OPTIONS are those of deep_copy, or NULL. */
int import_graph(Store *store, const Value *json, const Value *options, RefList *roots,
                 bool *is_array);

#endif
