/* How an edge is shown to users: by the name of its field or, in a dynamic container, by its key.
 */
#ifndef COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H
#define COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H

#include "pool/store/edges.h"
#include "pool/store/record.h"

/*
** What stands for EDGE's field where one is shown: its name or, in a dynamic value, a view of the
** key or the index. A dynamic ref to its object, and a scope's to the outer one, have NULL.
*/
Value edge_name(const Edge *edge);

/*
** Finds the label of an edge of which only the holder, the field and the target were recorded. Zero
** it. It keeps the last container, so naming all its elements in order takes linear time.
*/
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
