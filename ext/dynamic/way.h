/* Names the way from a holder to an object, for those who recorded only the field. */
#ifndef COPYEXT_DYNAMIC_WAY_H
#define COPYEXT_DYNAMIC_WAY_H

#include "store/record.h"

/* Zero it. It keeps the last container, so naming all its elements in order takes linear time. */
typedef struct WayNamer {
  Ref holder;
  Cell elements;
  int next;
} WayNamer;

void way_namer_clear(WayNamer *namer);

/*
** NAME is a view of FIELD's name or, in a dynamic container, of TARGET's key or index. It is NULL
** if FIELD is, and for the target of a `ref` or a scope.
*/
int way_name(WayNamer *namer, Ref holder, const Field *field, Ref target, Value *name);

/* The same step as a message shows it, npc.weapon or var['key'], for the caller to free. */
char *way_label(const Pool *type, Ref holder, const Field *field, Ref target);

#endif
