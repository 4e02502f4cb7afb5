/* Finds the edges that lead to an object. That takes a search of each field that may have one. */
#ifndef COPYEXT_POOL_STORE_REFERRERS_H
#define COPYEXT_POOL_STORE_REFERRERS_H

#include "pool/store/edges.h"

/*
** Visits the edges that FIELD has in any object, in slot order: those to TARGET or, given 0, all.
** A holder's type is given as FIELD's owner, and `index` is not set. Accesses are not checked.
*/
int referrers_in_field(Store *store, const Field *field, Ref target, EdgeVisitor *visitor,
                       void *context);

/*
** Visits every edge to TARGET, which may be dead. Each holder has its own type, and an access that
** forbids reading one of the fields is an error.
*/
int referrers_visit(Store *store, Ref target, EdgeVisitor *visitor, void *context);

/* Whether FIELD may refer to some object of ROOT's family. */
static inline bool field_reaches_family(const Field *field, const Pool *root) {
  if (field->kind == FIELD_VALUE) return false;
  return !field->target_name || (field->target && field->target->root == root);
}

#endif
