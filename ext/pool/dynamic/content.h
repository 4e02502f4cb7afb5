/*
** A Content is what a dynamic value is about to become. The content_from_* functions fill one.
** content_add then stores it as a new object, or content_assign over an existing one.
*/
#ifndef COPYEXT_POOL_DYNAMIC_CONTENT_H
#define COPYEXT_POOL_DYNAMIC_CONTENT_H

#include "base/json_read.h"
#include "pool/dynamic/dynamic.h"

/* A zeroed Content is undef. The caller clears one whatever the result of filling it. */
typedef struct Content {
  DynamicKind kind;
  Value value;       /* what the `value` field gets: see dynamic.h */
  ItemList elements; /* of a container, if they are objects that exist already */
  Ref target;        /* what the `target` field gets */
  Value document;    /* a view of a container's JSON, if its elements are yet to be made */
} Content;

void content_clear(Content *content);

/* From a user's VALUE, which must outlast CONTENT. Text is parsed only if it is marked as JSON. */
int content_from_value(Connection *connection, const Value *value, Content *content);
void content_from_member(const JsonMember *member, Content *content);

/* From VALUE converted to KIND, for INSERT and UPDATE. A conversion that loses anything fails. */
int content_from_typed(Store *store, DynamicKind kind, const Value *value, Content *content);

/* From the live SOURCE. A container shares its elements, and a typed object gives a `ref`. */
int content_from_object(Store *store, const Object *source, Content *content);

int content_add(Store *store, const Pool *pool, const Content *content, Ref *ref);

/* Overwrites TARGET and releases what it held. A scope that stays a hash keeps its outer scope. */
int content_assign(Store *store, const Dynamic *target, const Content *content);

#endif
