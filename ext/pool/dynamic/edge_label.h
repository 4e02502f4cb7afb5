/* How users see an edge: as the name of its field or, in a dynamic container, as its key. */
#ifndef COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H
#define COPYEXT_POOL_DYNAMIC_EDGE_LABEL_H

#include "pool/store/edges.h"
#include "pool/store/record.h"

/*
** The label of EDGE: a view of its field's name or of its key, or its index in a dynamic array. It
** is NULL for the `target` of a dynamic value.
*/
Value edge_name(const Edge *edge);

/*
** The state of edge_label_find, zeroed at first. It keeps the elements of the last container, so
** labelling them all in order takes linear time.
*/
typedef struct EdgeLabeler {
  Ref holder; /* that container */
  ItemList elements;
  int next; /* the element at which the next search starts */
} EdgeLabeler;

void edge_labeler_clear(EdgeLabeler *labeler);

/*
** As edge_name, for an edge of which only HOLDER, FIELD and TARGET are known. NAME is NULL if
** FIELD is, and is valid until the next call.
*/
int edge_label_find(EdgeLabeler *labeler, Ref holder, const Field *field, Ref target, Value *name);

/* That edge as a message shows it, npc.weapon or var['key'], for the caller to free. */
char *edge_label_for_message(const Pool *type, Ref holder, const Field *field, Ref target);

#endif
