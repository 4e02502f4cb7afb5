/* Namespaces and lexical scopes. Both are hashes that stay until they are released. */
#ifndef COPYEXT_POOL_DYNAMIC_SCOPES_H
#define COPYEXT_POOL_DYNAMIC_SCOPES_H

#include "pool/dynamic/dynamic.h"

/* Adds a retained, empty scope. OUTER is the hash that is its outer scope, or 0. */
int scope_add(Store *store, const Pool *pool, Ref outer, Ref *scope);

/* Finds POOL's namespace NAME. If none is retained, it CREATES one, or else *REF is 0. */
int namespace_find(Store *store, const Pool *pool, const Value *name, bool creates, Ref *ref);

#endif
