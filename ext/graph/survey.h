/* What can be said of each pool as a whole: how full it is, and whether a copy can fail in it. */
#ifndef COPYEXT_GRAPH_SURVEY_H
#define COPYEXT_GRAPH_SURVEY_H

#include "store/store.h"

typedef struct PoolSurvey {
  const Pool *pool;
  i64 live; /* subtypes included */
  i64 free; /* of the whole family */
  /* The shortest way that the declarations leave to something that cannot be copied, or NULL. */
  const char *obstacle;
} PoolSurvey;

typedef int SurveyVisitor(void *context, const PoolSurvey *survey);

/* Visits the pools in the order of their creation. */
int survey_pools(Store *store, SurveyVisitor *visitor, void *context);

#endif
