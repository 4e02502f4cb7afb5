/* One of the two graphs that graph_diff compares. */
#ifndef COPYEXT_POOL_DIFF_SOURCE_H
#define COPYEXT_POOL_DIFF_SOURCE_H

#include "base/ref.h"

typedef struct DiffSource {
  const Value *document; /* its JSON; or NULL, and then: */
  RefList roots;         /* one, unless `is_array`. Any may be 0 or dead */
  bool is_array;
} DiffSource;

#endif
