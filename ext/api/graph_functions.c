/* The functions that show graphs, move them between databases, and check them. */
#include "api/call.h"
#include "graph/check.h"

/* Not marked READS, since a catalog too damaged to enter is a finding like any other. */
static int sql_copyext_check(Call *call) {
  Store *store;
  char *findings;
  TRY(stores_choose(&call->extension->stores, &store));
  TRY(check_pools(store, NULL, &findings));
  int rc = call_return_text(call, findings ? findings : "ok");
  sqlite3_free(findings);
  return rc;
}

const Function graph_functions[] = {{"copyext_check", "", 0, 0, INNOCUOUS, sql_copyext_check}, {0}};
