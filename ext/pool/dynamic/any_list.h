/* pool_insert and pool_take, on a typed list or a dynamic array. They run inside store_write. */
#ifndef COPYEXT_POOL_DYNAMIC_ANY_LIST_H
#define COPYEXT_POOL_DYNAMIC_ANY_LIST_H

#include "pool/dynamic/path.h"

/* The path to HOLDER's list or array NAME. If NAME is NULL, a dynamic HOLDER is the array. */
static inline Path any_list_path(const Object *holder, const Value *name) {
  return (Path){holder->ref, name, holder->type->dynamic && value_is_null(name) ? 0 : 1};
}

/* As list_insert and list_take, for the array or list at PATH. INDEX is NULL for the end. */
int any_list_insert(Store *store, const Path *path, Ref ref, const i64 *index);
int any_list_take(Store *store, const Path *path, Ref ref, bool *found);

#endif
