/* Finds the edges that lead to an object. That takes a search of each field that may have one. */
#ifndef COPYEXT_POOL_STORE_REFERRERS_H
#define COPYEXT_POOL_STORE_REFERRERS_H

#include "pool/store/edges.h"

/* Whether an index finds the edges that FIELD has to an object. Otherwise it takes a scan. */
static inline bool field_finds_referrers(const Field *field) {
  return field->indexed || field->has_inverse;
}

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

/* Where a field has a ref. */
typedef struct Referrer {
  Ref holder;
  i64 position; /* in a list */
} Referrer;

typedef struct Referrers {
  Referrer *at;
  int count, capacity;
} Referrers;

/* Appends the places where FIELD refers to TARGET, except those that are consumed. */
int referrers_load(Store *store, const Field *field, Ref target, Referrers *referrers);

#endif
