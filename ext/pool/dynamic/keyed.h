/* Reading and writing by key. The writers run inside store_write. */
#ifndef COPYEXT_POOL_DYNAMIC_KEYED_H
#define COPYEXT_POOL_DYNAMIC_KEYED_H

#include "pool/dynamic/path.h"

/* Assigns a user's VALUE, or what the live SOURCE is, in place. PATH may have no keys. */
int keyed_assign(Store *store, const Path *path, const Value *value, Ref *assigned);
int keyed_assign_from(Store *store, const Path *path, const Object *source, Ref *assigned);

int keyed_bind(Store *store, const Path *path, Ref ref);
int keyed_delete(Store *store, const Path *path, bool *deleted);

/* *REF is 0 unless a live object is there. */
int keyed_lookup(Store *store, const Path *path, Ref *ref);

/* As pool_get shows it. PATH may have no keys. VALUE is left absent if its root finds nothing. */
int keyed_get(Store *store, const Path *path, Value *value);

/* Gives each key of the JSON object MEMBERS a new value, as deep_copy's "set" does. */
int keyed_set_members(Store *store, Ref container, const Value *members);

#endif
