/* Namespaces and lexical scopes. Both are hashes that stay until they are released. */
#ifndef COPYEXT_POOL_DYNAMIC_SCOPES_H
#define COPYEXT_POOL_DYNAMIC_SCOPES_H

#include "pool/dynamic/dynamic.h"

/* OUTER is 0, or a hash. */
int scope_add(Store *store, const Pool *pool, Ref outer, Ref *scope);

/* *REF is 0 if POOL has no retained namespace of that NAME, unless it CREATES one. */
int namespace_find(Store *store, const Pool *pool, const Value *name, bool creates, Ref *ref);

#endif
