/* Puts one ref into a typed list or a dynamic array, or takes one out, inside store_write. */
#ifndef COPYEXT_POOL_DYNAMIC_SPLICE_H
#define COPYEXT_POOL_DYNAMIC_SPLICE_H

#include "pool/dynamic/path.h"

/* The path to HOLDER's list or array NAME. With a NULL name, a dynamic HOLDER is itself the array.
 */
static inline Path splice_path(const Object *holder, const Value *name) {
  return (Path){holder->ref, name, holder->type->dynamic && value_is_null(name) ? 0 : 1};
}

/* As list_insert and list_take, for the array or list at PATH. INDEX is NULL for the end. */
int splice_insert(Store *store, const Path *path, Ref ref, const i64 *index);
int splice_take(Store *store, const Path *path, Ref ref, bool *found);

#endif
