#include "base/builtin_table.h"

#include "base/memory.h"

static void builtin_release(void *table) {
  connection_release(((BuiltinTable *)table)->connection);
}

/* TABLE's name in SQL after GENERATION deserializes of main. The caller frees it. */
static char *builtin_name(const BuiltinTable *table, int generation) {
  bool has_suffix = table->is_internal && generation > 0;
  return sqlite3_mprintf(has_suffix ? "%s_%d" : "%s", table->name, generation);
}

static int builtin_create_module(BuiltinTable *table) {
  Connection *connection = table->connection;
  char *name = builtin_name(table, connection->builtins.generation);
  if (!name) return SQLITE_NOMEM;
  connection_retain(connection);
  int rc = sqlite3_create_module_v2(connection->db, name, table->module, table, builtin_release);
  sqlite3_free(name);
  return rc;
}

static int builtin_drop_module(const BuiltinTable *table, int generation) {
  char *name = builtin_name(table, generation);
  if (!name) return SQLITE_NOMEM;
  int rc = sqlite3_create_module(table->connection->db, name, NULL, NULL);
  sqlite3_free(name);
  return rc;
}

static int builtin_add(const BuiltinTable *given) {
  BuiltinTable *table = sqlite3_malloc64(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = *given;
  table->next = table->connection->builtins.first;
  table->connection->builtins.first = table;
  return builtin_create_module(table);
}

int builtin_register(Connection *connection, const char *name, const sqlite3_module *module,
                     void *data) {
  return builtin_add(&(BuiltinTable){NULL, connection, name, module, data});
}

int builtin_register_internal(Connection *connection, const char *name,
                              const sqlite3_module *module, void *data) {
  return builtin_add(&(BuiltinTable){NULL, connection, name, module, data, .is_internal = true});
}

int builtin_connect(const BuiltinTable *table, const char *sql, int trust, sqlite3_vtab **vtab) {
  sqlite3 *db = table->connection->db;
  TRY(sqlite3_declare_vtab(db, sql));
  if (trust) sqlite3_vtab_config(db, trust);
  BuiltinVtab *made = memory_zeroed(1, sizeof *made);
  if (!made) return SQLITE_NOMEM;
  made->table = table;
  *vtab = &made->base;
  return SQLITE_OK;
}

int builtin_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(vtab->zErrMsg);
  sqlite3_free(vtab);
  return SQLITE_OK;
}

int builtins_rename_internal(Connection *connection) {
  Builtins *builtins = &connection->builtins;
  sqlite3_snprintf(sizeof builtins->suffix, builtins->suffix, "_%d", ++builtins->generation);
  for (BuiltinTable *table = builtins->first; table; table = table->next) {
    if (table->is_internal) TRY(builtin_create_module(table));
  }
  return SQLITE_OK;
}

int builtins_replace_public(Connection *connection) {
  Builtins *builtins = &connection->builtins;
  if (builtins->replaced == builtins->generation) return SQLITE_OK;
  for (BuiltinTable *table = builtins->first; table; table = table->next) {
    if (!table->is_internal) TRY(builtin_create_module(table));
  }
  builtins->replaced = builtins->generation;
  return SQLITE_OK;
}

int builtins_drop_old_internal(Connection *connection) {
  Builtins *builtins = &connection->builtins;
  for (; builtins->oldest_internal < builtins->generation; builtins->oldest_internal++) {
    for (BuiltinTable *table = builtins->first; table; table = table->next) {
      if (table->is_internal) TRY(builtin_drop_module(table, builtins->oldest_internal));
    }
  }
  return SQLITE_OK;
}

void builtins_free(Connection *connection) {
  while (connection->builtins.first) {
    BuiltinTable *table = connection->builtins.first;
    connection->builtins.first = table->next;
    sqlite3_free(table);
  }
}
