/* pool_list: how full each pool is, and whether a copy from it can reach an uncopyable object. */
#ifndef COPYEXT_POOL_GRAPH_SUMMARY_H
#define COPYEXT_POOL_GRAPH_SUMMARY_H

#include "pool/store/store.h"

typedef struct PoolSummary {
  const Pool *pool;
  i64 live; /* objects, those of subtypes included */
  i64 free; /* free slots, of the whole family */
  /*
  ** The shortest chain of fields to an uncopyable pool, or NULL: "a.f -> b, which owns a HANDLE".
  */
  const char *obstacle;
} PoolSummary;

typedef int SummaryVisitor(void *context, const PoolSummary *summary);

/* Visits the pools in the order of their creation. */
int summarize_pools(Store *store, SummaryVisitor *visitor, void *context);

#endif
