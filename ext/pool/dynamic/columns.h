/* INSERT and UPDATE on a dynamic pool's table, whose columns are `type` and `value`. */
#ifndef COPYEXT_POOL_DYNAMIC_COLUMNS_H
#define COPYEXT_POOL_DYNAMIC_COLUMNS_H

#include "pool/store/store.h"

/* Views of what a statement gives. A column that an UPDATE leaves as it was is absent. */
typedef struct DynamicColumns {
  Value type, value;
  bool marks_unchanged; /* false in UPDATE ... FROM on older SQLite, where no column is absent */
} DynamicColumns;

int columns_insert(Store *store, const Pool *pool, const DynamicColumns *columns, Ref *ref);
int columns_update(Store *store, const Object *object, const DynamicColumns *columns);

#endif
