/* What a dynamic value is about to become, and the two ways to store that: anew, or in place. */
#ifndef COPYEXT_POOL_DYNAMIC_CONTENT_H
#define COPYEXT_POOL_DYNAMIC_CONTENT_H

#include "base/json_read.h"
#include "pool/dynamic/dynamic.h"

/* A zeroed Content is undef. The caller clears one whatever the result of filling it. */
typedef struct Content {
  DynamicKind kind;
  Cell cell;      /* what the `value` field gets, and the elements that exist already */
  Ref target;     /* of a `ref`, or the outer scope of a new one */
  Value document; /* the JSON of a container whose elements are yet to be made: a view */
} Content;

void content_clear(Content *content);

/* A user's VALUE, which must outlast CONTENT. It is structure only if it is marked as JSON. */
int content_from_value(Connection *connection, const Value *value, Content *content);
void content_from_member(const JsonMember *member, Content *content);

/* VALUE read as a KIND, as in DML. What would lose anything is refused. */
int content_from_typed(Store *store, DynamicKind kind, const Value *value, Content *content);

/* What the live SOURCE is now: a container's own elements, or a `ref` to a typed object. */
int content_from_object(Store *store, const Object *source, Content *content);

int content_add(Store *store, const Pool *pool, const Content *content, Ref *ref);

/* Morphs TARGET in place and releases what it held. A scope that stays a hash stays a scope. */
int content_assign(Store *store, const Dynamic *target, const Content *content);

#endif
