/* Follows keys from an object, through containers, scopes and typed objects, to a place. */
#ifndef COPYEXT_POOL_DYNAMIC_PATH_H
#define COPYEXT_POOL_DYNAMIC_PATH_H

#include "pool/dynamic/content.h"
#include "pool/dynamic/place.h"

/* An object and the keys to follow from it: (root, 'items', 0) stands for root.items[0]. */
typedef struct Path {
  Ref root;
  const Value *keys;
  int count;
} Path;

typedef enum PathMode {
  PATH_CREATE = 1 << 0, /* makes the containers that are missing, so the path leads somewhere */
  PATH_LOCAL = 1 << 1   /* the last key is not looked for in outer scopes */
} PathMode;

/*
** Finds the PLACE that PATH names. PATH has at least one key, and MODE is a set of PathMode flags.
** This checks read access to each place before the last; the caller checks the last.
*/
int path_resolve(Store *store, const Path *path, int mode, Place *place);

/* Makes a new value of CONTENT and binds PLACE to it. */
int path_fill(Store *store, const Place *place, const Content *content, Ref *made);

/* Whether a new dynamic value could go in PLACE. */
bool path_can_fill(const Place *place);

#endif
