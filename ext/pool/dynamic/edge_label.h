/* Names the way from a holder to an object, for those who recorded only the field. */
#ifndef COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H
#define COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H

#include "pool/store/record.h"

/* Zero it. It keeps the last container, so naming all its elements in order takes linear time. */
typedef struct EdgeLabeler {
  Ref holder;
  Cell elements;
  int next;
} EdgeLabeler;

void edge_labeler_clear(EdgeLabeler *labeler);

/*
** NAME is a view of FIELD's name or, in a dynamic container, of TARGET's key or index. It is NULL
** if FIELD is, and for the target of a `ref` or a scope.
*/
int edge_label_find(EdgeLabeler *labeler, Ref holder, const Field *field, Ref target, Value *name);

/* The same step as a message shows it, npc.weapon or var['key'], for the caller to free. */
char *edge_label_for_message(const Pool *type, Ref holder, const Field *field, Ref target);

#endif
