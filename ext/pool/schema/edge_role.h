/*
** Which edges each traversal of a graph follows. An edge is one ref in one field of one object.
**
**   field                            walk, pool_move   deep_remove   copy       export, import
**   REF                              followed          followed      followed   followed
**   REF ... ON COPY KEEP             followed          kept          kept       followed
**   REF ... ON COPY NULL or DEFAULT  followed          followed      none       none
**   WEAK                             weak              weak          weak       weak
**   WEAK ... ON COPY KEEP            weak              weak          kept       followed
**   WEAK ... ON COPY NULL or DEFAULT weak              weak          none       none
**
** A followed edge may lead to an object of a `copy = share` pool. A copy or a removal stops there.
*/
#ifndef COPYEXT_POOL_SCHEMA_EDGE_ROLE_H
#define COPYEXT_POOL_SCHEMA_EDGE_ROLE_H

#include "pool/schema/pool.h"

typedef enum EdgeRole {
  EDGE_NONE,     /* a plain value, or a ref that the traversal ignores */
  EDGE_FOLLOWED, /* its target is part of the graph */
  EDGE_KEPT,     /* its target is left out, and a copy refers to the same target */
  EDGE_WEAK      /* its target is left out; a copy has NULL unless another edge leads there */
} EdgeRole;

static inline EdgeRole edge_in_walk(const Field *field) {
  if (field->kind == FIELD_VALUE) return EDGE_NONE;
  return field->kind == FIELD_STRONG ? EDGE_FOLLOWED : EDGE_WEAK;
}

static inline EdgeRole edge_in_removal(const Field *field) {
  EdgeRole role = edge_in_walk(field);
  return role == EDGE_FOLLOWED && field->on_copy == ON_COPY_KEEP ? EDGE_KEPT : role;
}

/* RULE is the field's ON COPY marker, or the option that replaces it in this call. */
static inline EdgeRole edge_in_copy(const Field *field, OnCopy rule) {
  if (rule == ON_COPY_FOLLOW) return edge_in_walk(field);
  return rule == ON_COPY_KEEP ? EDGE_KEPT : EDGE_NONE;
}

/* A document carries what a copy would keep too, since the database that imports it may lack it. */
static inline EdgeRole edge_in_document(const Field *field, OnCopy rule) {
  EdgeRole role = edge_in_copy(field, rule);
  return role == EDGE_KEPT ? EDGE_FOLLOWED : role;
}

/* Whether objects of TYPE belong to no graph that reaches them: `copy = share`. */
static inline bool pool_is_shared(const Pool *type) {
  return type->copy == COPY_SHARE;
}

/* Whether an original and its copy both refer to the same object of TARGET, which may be NULL. */
static inline bool edge_is_shared_by_copy(const Field *field, const Pool *target) {
  return edge_in_copy(field, field->on_copy) == EDGE_KEPT || (target && pool_is_shared(target));
}

#endif
