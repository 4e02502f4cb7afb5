/* What copyext keeps for one database connection. */
#ifndef COPYEXT_BASE_CONNECTION_H
#define COPYEXT_BASE_CONNECTION_H

#include "base/error.h"

typedef struct Statements Statements;
typedef struct CopyMap CopyMap;

/* See builtin_table.h. */
typedef struct Builtins {
  struct BuiltinTable *first;
  int generation;      /* how often main was deserialized */
  int replaced;        /* the generation of the public tables */
  int oldest_internal; /* the first generation whose internal tables are still registered */
  char suffix[12];
} Builtins;

struct Connection {
  sqlite3 *db;
  /* Each function and module holds a reference, since SQLite destroys them in no promised order. */
  int references;
  void (*destroy)(Connection *connection); /* runs when the last reference goes */
  int depth;                               /* see connection_enter */
  char *error;

  Statements *statements; /* those that depend on no schema */
  Statements *caches;     /* every cache of this connection, the one above included */
  bool has_full_cache;    /* some cache holds more statements than it should keep */
  bool hears_of_close;    /* see close_signal.h */

  Builtins builtins;
  bool watches_deserialize;    /* see deserialize.h */
  bool json_tables_are_unsafe; /* so they run in `json_db`: see json_statement.h */
  sqlite3 *json_db;
  Statements *json_statements;

  struct StoredCode *stored_code;   /* see stored_code.h */
  unsigned stored_code_loads;       /* changes whenever any of that does */
  struct CallerMemos *caller_memos; /* see callers.c */

  unsigned writing_calls;       /* see atomic_is_done_by_caller */
  CopyMap *copy_map;            /* of the running copy, else of the last one */
  sqlite3_stmt *rollback_guard; /* see rollback_guard.h */
};

void connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* In the numbering of sqlite3_db_name. */
enum { MAIN_DATABASE, TEMP_DATABASE, FIRST_ATTACHED_DATABASE };

/* Whether SCHEMA is attached. False too for `temp` until something is put in it. */
bool connection_has_schema(const Connection *connection, const char *schema);

/*
** Brackets all work that runs statements, and may nest. No cached statement is finalized between
** the outermost pair. connection_leave is due only if connection_enter succeeds.
*/
int connection_enter(Connection *connection);
void connection_leave(Connection *connection);

#endif
