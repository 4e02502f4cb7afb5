#include "api/call.h"
#include "base/callback.h"
#include "base/copy_map.h"
#include "base/memory.h"
#include "copyext.h"
#include "pool/store/commit_guard.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3040000 };

/* The last holds copyext_version, whose presence says that all the rest is there. */
static const Function *const function_tables[] = {
    object_functions,  copy_functions, type_functions,  own_functions,
    dynamic_functions, row_functions,  graph_functions, connection_functions};

Extension *extension_retain(Extension *extension) {
  extension->references++;
  return extension;
}

void extension_release(void *pointer) {
  Extension *extension = pointer;
  if (--extension->references > 0) return;
  copy_map_publish(&extension->connection, NULL);
  stores_clear(&extension->stores);
  statements_free(extension->connection.statements);
  error_clear(&extension->connection);
  sqlite3_free(extension);
}

int extension_add_module(Extension *extension, const char *name, const sqlite3_module *module) {
  return sqlite3_create_module_v2(extension->connection.db, name, module,
                                  extension_retain(extension), extension_release);
}

static int extension_register(Extension *extension) {
  Connection *connection = &extension->connection;
  TRY(statements_new(connection, &connection->statements));
  TRY(statements_register(&extension_retain(extension)->connection, extension_release));
  TRY(callback_register(connection->db));
  TRY(commit_guard_register(&extension->stores));
  TRY(pool_table_register(extension));
  TRY(copy_map_table_register(extension));
  for (int i = 0; i < COUNT_OF(function_tables); i++) {
    for (const Function *function = function_tables[i]; function->name; function++) {
      TRY(function->columns ? report_register(extension, function)
                            : function_register(extension, function));
    }
  }
  return SQLITE_OK;
}

/* A second loading must change nothing: open tables would keep the first one's state. */
static int extension_is_loaded(sqlite3 *db, bool *loaded) {
  sqlite3_stmt *stmt;
  *loaded = false;
  TRY(sqlite3_prepare_v2(db, "PRAGMA function_list", -1, &stmt, NULL));
  while (sqlite3_step(stmt) == SQLITE_ROW) {
    *loaded |= sqlite3_stricmp((const char *)sqlite3_column_text(stmt, 0), "copyext_version") == 0;
  }
  return sqlite3_finalize(stmt);
}

__attribute__((visibility("default"))) int sqlite3_copyext_init(sqlite3 *db, char **error,
                                                                const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api);
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    if (error) {
      *error = sqlite3_mprintf("copyext needs SQLite 3.40 or newer, not %s", sqlite3_libversion());
    }
    return SQLITE_ERROR;
  }
  bool loaded;
  TRY(extension_is_loaded(db, &loaded));
  if (loaded) return SQLITE_OK;
  Extension *extension = memory_zeroed(1, sizeof *extension);
  if (!extension) return SQLITE_NOMEM;
  extension->connection.db = db;
  extension->stores.connection = &extension->connection;
  int rc = extension_register(extension_retain(extension));
  extension_release(extension);
  return rc;
}
