/* assign_keyed and the other functions that take keys. The writers run inside store_write. */
#ifndef COPYEXT_POOL_DYNAMIC_KEYED_H
#define COPYEXT_POOL_DYNAMIC_KEYED_H

#include "pool/dynamic/path.h"

/*
** These overwrite the value at PATH, which may have no keys, with a user's VALUE or with what the
** live SOURCE is. *ASSIGNED is the object that was written.
*/
int keyed_assign(Store *store, const Path *path, const Value *value, Ref *assigned);
int keyed_assign_from(Store *store, const Path *path, const Object *source, Ref *assigned);

/* Makes the place at PATH refer to REF, which may be 0. No value is overwritten. */
int keyed_bind(Store *store, const Path *path, Ref ref);
int keyed_delete(Store *store, const Path *path, bool *deleted);

/* *REF is 0 unless a live object is there. */
int keyed_lookup(Store *store, const Path *path, Ref *ref);

/* Reads PATH, which may have no keys, as pool_get does. VALUE is absent if its root is dead. */
int keyed_get(Store *store, const Path *path, Value *value);

/* keyed_assign for each key of the JSON object MEMBERS, which WHAT names in an error. */
int keyed_assign_members(Store *store, Ref container, const Value *members, const char *what);

/* Gives each key of the JSON object MEMBERS a new value, as deep_copy's "set" does. */
int keyed_set_members(Store *store, Ref container, const Value *members);

#endif
