/*
** The rows of P_poolnames, which name a dynamic pool's namespaces. A namespace "ends", and its row
** is deleted, when it loses its last retain or is removed.
**
** So each such release must look for a row by ref, and most find none, being those of scopes, which
** have no name. The table has no index by ref, so the first release reads the names into memory,
** and later ones look there.
*/
#ifndef COPYEXT_POOL_STORE_NAMESPACES_H
#define COPYEXT_POOL_STORE_NAMESPACES_H

#include "pool/store/store.h"

/* NAME is in NFC. *REF is 0 if there is no row. A file may have rows for ended namespaces too. */
int namespaces_find(const Pool *pool, const Value *name, Ref *ref);

int namespaces_put(Store *store, const Pool *pool, const Value *name, Ref ref);

/* NAME is left absent if REF is no namespace. The caller clears it. */
int namespaces_name_of(Store *store, const Pool *pool, Ref ref, Value *name);

/* Deletes the row of REF, which is retained no more, if it has one. */
int namespaces_end(Store *store, const Pool *pool, Ref ref);

/* Frees the names that the store has in memory. */
void namespaces_forget(Store *store);

#endif
