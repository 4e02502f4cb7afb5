/* Makes a dynamic value of each node of a JSON document, in one pass. */
#ifndef COPYEXT_POOL_DYNAMIC_UNPACK_H
#define COPYEXT_POOL_DYNAMIC_UNPACK_H

#include "base/json_read.h"
#include "pool/dynamic/dynamic.h"

DynamicKind unpack_kind(const JsonMember *member);

/* Fills CONTAINER, which is empty and of DOCUMENT's kind. */
int unpack_json(Store *store, const Object *container, const Value *document);

#endif
