/* graph_walk: the objects that some roots reach, each with the edge that first led to it. */
#ifndef COPYEXT_POOL_GRAPH_REACH_H
#define COPYEXT_POOL_GRAPH_REACH_H

#include "pool/store/store.h"

/* A root has no holder, and an absent `field`. */
typedef struct Reached {
  Object object;
  int depth;
  Ref holder;
  Value field; /* as edge_name gives it */
} Reached;

typedef int ReachVisitor(void *context, const Reached *reached);

/*
** Visits each live object once, breadth first. If ALONG is a SQL NULL, every strong ref is
** followed. Otherwise it is a user's "pool.field", and only that is followed: a REF or WEAK field
** or, in a dynamic pool, a key or an index.
*/
int reach_visit(Store *store, const RefList *roots, const Value *along, ReachVisitor *visitor,
                void *context);

#endif
