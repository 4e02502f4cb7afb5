/* What rows/ may ask about pools. It cannot include their headers, so its caller answers. */
#ifndef COPYEXT_ROWS_SCHEMA_POOL_NAMES_H
#define COPYEXT_ROWS_SCHEMA_POOL_NAMES_H

#include "base/token.h"

typedef struct PoolNames {
  /* Whether TABLE is a pool, a pool's storage or the catalog. */
  int (*has_table)(void *context, const char *schema, const char *table, bool *found);
  /* Whether NAME is a function, scalar or table-valued, that reads or writes pools. */
  bool (*has_function)(Token name);
  void *context;
} PoolNames;

#endif
