#include "api/row_call.h"

enum { MOST_NESTED_ROW_COPIES = 100 };

static int table_stores_pools(void *stores, const char *schema, const char *table, bool *found) {
  Store *store;
  TRY(stores_find(stores, schema, &store));
  TRY(store_enter(store));
  *found = catalog_find(store->catalog, table) || catalog_is_storage(store->catalog, table);
  store_leave(store);
  return SQLITE_OK;
}

RowSchemas row_schemas_for(Extension *extension) {
  return (RowSchemas){&extension->connection,
                      {table_stores_pools, function_uses_pools, &extension->stores}};
}

RowRequest row_request_of(Call *call, RowPurpose purpose) {
  return (RowRequest){&call->extension->row_schemas, call_function_name(call), purpose,
                      .roots = &call->argv[0], .options = &call->argv[1]};
}

RowRequest row_request_of_one(Call *call) {
  RowRequest request = row_request_of(call, PURPOSE_COPY);
  request.roots = NULL;
  request.table = &call->argv[0];
  request.key = &call->argv[1];
  request.options = &call->argv[2];
  return request;
}

int row_call_check_depth(Call *call) {
  if (call->connection->depth <= MOST_NESTED_ROW_COPIES) return SQLITE_OK;
  return fail(call->connection, "triggers have nested copies more than %d deep",
              MOST_NESTED_ROW_COPIES);
}
