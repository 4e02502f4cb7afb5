/* Decides what an empty target does not get: pools, and all that would not work without them. */
#ifndef COPYEXT_ROWS_TARGET_LEFT_OUT_H
#define COPYEXT_ROWS_TARGET_LEFT_OUT_H

#include "rows/target/definitions.h"

/* Tells which names belong to pools. This folder cannot include the pools', so its caller does. */
typedef struct PoolNames {
  /* Whether TABLE is a pool, a pool's storage or the catalog. */
  int (*has_table)(void *context, const char *schema, const char *table, bool *found);
  /* Whether NAME is a function, scalar or table-valued, that reads or writes pools. */
  bool (*has_function)(Token name);
  void *context;
} PoolNames;

/* Sets each `is_left_out`. */
int definitions_leave_out_pools(Definitions *all, const PoolNames *pools);

#endif
