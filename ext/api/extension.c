/* The entry point: registers all functions and modules on a connection, and frees their state. */
#include "api/row_call.h"
#include "base/callback.h"
#include "base/copy_map.h"
#include "base/deserialize.h"
#include "base/json_statement.h"
#include "base/memory.h"
#include "base/run_table.h"
#include "base/sqlite_api.h"
#include "base/stored_code.h"
#include "copyext.h"
#include "pool/history/recorder.h"
#include "pool/instance/listener.h"
#include "pool/store/commit_guard.h"
#include "pool/store/former_values.h"
#include "pool/store/on_change.h"
#include "pool/vtab/module.h"

enum { OLDEST_SQLITE = 3040000 };

/* copyext_version is registered last, so extension_is_loaded can take it as a sign of the rest. */
static const Function *const function_tables[] = {
    object_functions,  copy_functions,     type_functions,       own_functions,
    dynamic_functions, row_functions,      row_advice_functions, graph_functions,
    history_functions, instance_functions, connection_functions};

bool function_uses_pools(Token name) {
  for (int i = 0; i < COUNT_OF(function_tables); i++) {
    for (const Function *function = function_tables[i]; function->name; function++) {
      if (token_names(name, function->name)) return function->flags & (READS | WRITES);
    }
  }
  return false;
}

static void extension_destroy(Connection *connection) {
  Extension *extension = extension_of(connection);
  copy_map_publish(connection, NULL);
  row_schemas_clear(&extension->row_schemas);
  stores_clear(&extension->stores);
  callers_free_memos(connection);
  stored_code_free_all(connection);
  json_connection_close(connection);
  statements_free(connection->statements);
  builtins_free(connection);
  arena_clear(&extension->arena);
  error_clear(connection);
  sqlite3_free(extension);
  api_release();
}

static int extension_register(Extension *extension) {
  Connection *connection = &extension->connection;
  deserialize_watch(connection);
  TRY(statements_new(connection, &connection->statements));
  TRY(callback_register(connection));
  TRY(run_table_register(connection));
  TRY(copy_map_table_register(connection));
  TRY(commit_guard_register(&extension->stores));
  TRY(pool_table_register(&extension->stores));
  for (int i = 0; i < COUNT_OF(function_tables); i++) {
    for (const Function *function = function_tables[i]; function->name; function++)
      TRY(function_register(extension, function));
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

/* EXTENSION is NULL after a failure, and if DB has copyext already. */
static int extension_new(sqlite3 *db, char **error, Extension **extension) {
  *extension = NULL;
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    if (error) {
      *error = sqlite3_mprintf("copyext needs SQLite 3.40 or newer, not %s", sqlite3_libversion());
    }
    return SQLITE_ERROR;
  }
  bool loaded;
  TRY(extension_is_loaded(db, &loaded));
  if (loaded) return SQLITE_OK;
  *extension = memory_zeroed(1, sizeof **extension);
  if (!*extension) return SQLITE_NOMEM;
  (*extension)->connection = (Connection){db, .references = 1, .destroy = extension_destroy};
  (*extension)->stores.connection = &(*extension)->connection;
  (*extension)->stores.listeners[LISTENER_HISTORY] = &history_listener;
  (*extension)->stores.listeners[LISTENER_INSTANCES] = &instance_listener;
  (*extension)->stores.listeners[LISTENER_ON_CHANGE] = &on_change_listener;
  (*extension)->stores.listeners[LISTENER_FORMER_VALUES] = &former_values_listener;
  (*extension)->row_schemas = row_schemas_for(*extension);
  return SQLITE_OK;
}

#if !defined(_WIN32)
__attribute__((visibility("default")))
#elif !defined(SQLITE_CORE)
__declspec(dllexport)
#endif
int sqlite3_copyext_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  TRY(api_claim(api, error));
  Extension *extension;
  int rc = extension_new(db, error, &extension);
  if (!extension) {
    api_release();
    return rc;
  }
  rc = extension_register(extension);
  connection_release(&extension->connection);
  return rc;
}
