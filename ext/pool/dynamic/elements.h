/* The elements of an array, a hash or a typed list, as pool_each lists them. */
#ifndef COPYEXT_POOL_DYNAMIC_ELEMENTS_H
#define COPYEXT_POOL_DYNAMIC_ELEMENTS_H

#include "pool/dynamic/dynamic.h"

/* Visits the elements of what REF finds in order, holes too. KEY and SHOWN are views. */
typedef int ElementVisitor(void *context, const Value *key, const Dynamic *element,
                           const Value *shown);
int elements_visit(Store *store, Ref ref, ElementVisitor *visitor, void *context);

/* The same for the list in the field NAME of what HOLDER finds, or the container there. */
int elements_visit_named(Store *store, Ref holder, const Value *name, ElementVisitor *visitor,
                         void *context);

#endif
