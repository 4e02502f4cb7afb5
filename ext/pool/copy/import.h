/* graph_import: makes new objects from a document that graph_export wrote. */
#ifndef COPYEXT_POOL_COPY_IMPORT_H
#define COPYEXT_POOL_COPY_IMPORT_H

#include "pool/store/store.h"

/*
** Appends the new roots to ROOTS. OPTIONS are those of deep_copy and "match", or NULL. *IS_ARRAY
** says whether the document's "root" is an array.
*/
int import_graph(Store *store, const Value *json, const Value *options, RefList *roots,
                 bool *is_array);

#endif
