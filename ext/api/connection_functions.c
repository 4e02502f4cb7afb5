/* Functions about the connection and the extension, not about any object. */
#include "api/call.h"
#include "base/builtin_table.h"
#include "copyext.h"

static int sql_pool_use(Call *call) {
  Stores *stores = &call->extension->stores;
  TRY(stores_use(stores, &call->argv[0]));
  return call_return_text(call, stores->chosen_schema);
}

/* The manual tells applications to call this alone after a deserialize: see builtin_table.h. */
static int sql_copyext_version(Call *call) {
  TRY(builtins_drop_old_internal(call->connection));
  return call_return_text(call, COPYEXT_VERSION);
}

const Function connection_functions[] = {
    {"pool_use", "schema", 1, 1, DIRECT_ONLY, sql_pool_use},
    {"copyext_version", "", 0, 0, INNOCUOUS, sql_copyext_version},
    {0}};
