/*
** INVERSE: derives a field such as node.parent from the one that it names, such as node.children.
** Here an object's "parent" is the object whose named field has it, and it is that one's "child".
**
** An INVERSE is stored as any other weak ref, so it can be read, indexed and constrained like one.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_INVERSES_H
#define COPYEXT_POOL_STORE_INTERNAL_INVERSES_H

#include "pool/store/store.h"

/*
** Corrects the INVERSE fields of MOVED, from index FIRST on. Those refs may be dead or repeated. If
** IS_FINAL, an object that has two parents, or is its own ancestor, is an error.
*/
int inverses_derive(Store *store, const RefList *moved, int first, bool is_final);

/* Makes INVERSE NULL in the object REF, and leaves the lists alone. */
int inverses_vacate(Store *store, const Field *inverse, Ref ref);

/* Fails if INVERSE has, in any object, a live ref that deriving it would replace. */
int inverses_check_stored(Store *store, const Field *inverse);

/*
** For copyext_check. Calls VISITOR for each object whose INVERSE is wrong, with a FAULT that is
** worded to follow the field's name.
*/
typedef int InverseFaultVisitor(void *context, const Field *inverse, Ref ref, const char *fault);
int inverses_visit_faults(Store *store, const Field *inverse, InverseFaultVisitor *visitor,
                          void *context);

#endif
