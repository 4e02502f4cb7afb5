/* What can be said of each pool as a whole: how full it is, and whether a copy can fail in it. */
#ifndef COPYEXT_POOL_GRAPH_SUMMARY_H
#define COPYEXT_POOL_GRAPH_SUMMARY_H

#include "pool/store/store.h"

typedef struct PoolSummary {
  const Pool *pool;
  i64 live; /* subtypes included */
  i64 free; /* of the whole family */
  /* The shortest way that the declarations leave to something that cannot be copied, or NULL. */
  const char *obstacle;
} PoolSummary;

typedef int SummaryVisitor(void *context, const PoolSummary *summary);

/* Visits the pools in the order of their creation. */
int summarize_pools(Store *store, SummaryVisitor *visitor, void *context);

#endif
