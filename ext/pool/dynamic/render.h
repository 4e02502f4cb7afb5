/* Turns a dynamic value into the SQL value that pool_get returns. */
#ifndef COPYEXT_POOL_DYNAMIC_RENDER_H
#define COPYEXT_POOL_DYNAMIC_RENDER_H

#include "pool/dynamic/dynamic.h"

/* A scalar as itself and a container as JSON. VALUE is left absent if REF finds nothing. */
int render_dynamic(Store *store, Ref ref, Value *value);

#endif
