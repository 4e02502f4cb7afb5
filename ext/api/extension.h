/* One loading of copyext into one connection. */
#ifndef COPYEXT_API_EXTENSION_H
#define COPYEXT_API_EXTENSION_H

#include "pool/store/stores.h"
#include "rows/schema/schema.h"

typedef struct Extension {
  Connection connection;
  Stores stores;
  RowSchemas row_schemas;
  Arena arena; /* holds what call.c registers for each function */
} Extension;

static inline Extension *extension_of(Connection *connection) {
  return CONTAINER_OF(connection, Extension, connection);
}

#endif
