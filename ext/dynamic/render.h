/* A dynamic value as SQL reads it. */
#ifndef COPYEXT_DYNAMIC_RENDER_H
#define COPYEXT_DYNAMIC_RENDER_H

#include "dynamic/dynamic.h"

/* A scalar as itself and a container as JSON. VALUE is left absent if REF finds nothing. */
int render_dynamic(Store *store, Ref ref, Value *value);

#endif
