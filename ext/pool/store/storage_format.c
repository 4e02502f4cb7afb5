#include "pool/store/storage_format.h"

int storage_format_raise(Store *store, StorageFormat format) {
  assert(format >= STORAGE_FORMAT_1 && format <= STORAGE_FORMAT_NEWEST);
  if (format == STORAGE_FORMAT_1) return SQLITE_OK;
  return statement_execute(store->connection,
                           "UPDATE \"%w\".copyext_format SET version = %d WHERE version < %d",
                           store->schema, format, format);
}
