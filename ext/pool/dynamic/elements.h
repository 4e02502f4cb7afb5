/* The elements of an array or a hash, as pool_each lists them. */
#ifndef COPYEXT_POOL_DYNAMIC_ELEMENTS_H
#define COPYEXT_POOL_DYNAMIC_ELEMENTS_H

#include "pool/dynamic/dynamic.h"

/* Visits the elements of what REF finds in order, holes too. KEY and SHOWN are views. */
typedef int ElementVisitor(void *context, const Value *key, const Dynamic *element,
                           const Value *shown);
int elements_visit(Store *store, Ref ref, ElementVisitor *visitor, void *context);

#endif
