/*
** The built-in tables: those that need no CREATE, which SQLite calls eponymous. Users name the
** public ones, such as copy_map and graph_walk. Only copyext's own SQL names the internal ones.
**
** SQLite ties such a table to main's schema when a statement first names it. Before 3.54,
** sqlite3_deserialize frees that schema, and the next statement that names the table crashes.
** Registering the module again makes a new table, so the connection keeps a list of ours.
*/
#ifndef COPYEXT_BASE_BUILTIN_TABLE_H
#define COPYEXT_BASE_BUILTIN_TABLE_H

#include "base/connection.h"

/* One entry of that list. xConnect gets it as client data. It lives as long as the connection. */
typedef struct BuiltinTable {
  struct BuiltinTable *next;
  Connection *connection;
  const char *name;
  const sqlite3_module *module;
  void *data;       /* for the module's own use */
  bool is_internal; /* its name in SQL ends with builtin_suffix() */
} BuiltinTable;

int builtin_register(Connection *connection, const char *name, const sqlite3_module *module,
                     void *data);
int builtin_register_internal(Connection *connection, const char *name,
                              const sqlite3_module *module, void *data);

/* What follows the name of an internal table: "", and after a deserialize "_1", "_2"... */
static inline const char *builtin_suffix(const Connection *connection) {
  return connection->builtins.suffix;
}

/* For xConnect: declares SQL. TRUST is SQLITE_VTAB_INNOCUOUS, SQLITE_VTAB_DIRECTONLY or 0. */
int builtin_connect(const BuiltinTable *table, const char *sql, int trust, sqlite3_vtab **vtab);
int builtin_disconnect(sqlite3_vtab *vtab);

/* What builtin_connect makes. */
typedef struct BuiltinVtab {
  sqlite3_vtab base;
  const BuiltinTable *table;
} BuiltinVtab;

static inline Connection *builtin_connection(const sqlite3_vtab *vtab) {
  return ((const BuiltinVtab *)vtab)->table->connection;
}

static inline void *builtin_data(const sqlite3_vtab *vtab) {
  return ((const BuiltinVtab *)vtab)->table->data;
}

/*
** The steps after main was deserialized. On SQLite 3.40, to replace or drop a table that was used
** makes the next sqlite3_prepare abort any running statement that goes on to open a table. So
**
**   1. the internal tables, which a call needs at once, get new names;
**   2. the public ones are replaced when that call has done its work;
**   3. the old internal ones, a few kilobytes, wait for a call of copyext_version.
*/
int builtins_rename_internal(Connection *connection);
int builtins_replace_public(Connection *connection);
int builtins_drop_old_internal(Connection *connection);

void builtins_free(Connection *connection);

#endif
