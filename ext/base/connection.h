/* What copyext keeps for one database connection. */
#ifndef COPYEXT_BASE_CONNECTION_H
#define COPYEXT_BASE_CONNECTION_H

#include "base/error.h"

typedef struct Statements Statements;
typedef struct CopyMap CopyMap;

/* The state of the built-in tables: see builtin_table.h. */
typedef struct Builtins {
  struct BuiltinTable *first; /* of a list of them all */
  int generation;             /* how often main was deserialized */
  int replaced;               /* the generation in which the public tables were last registered */
  int oldest_internal;        /* the first generation whose internal tables are still registered */
  char suffix[12];            /* see builtin_suffix */
} Builtins;

struct Connection {
  sqlite3 *db;
  /* Each function and module holds a reference, since SQLite destroys them in no promised order. */
  int references;
  void (*destroy)(Connection *connection); /* runs when the last reference goes */
  int depth;                               /* how many connection_enter calls have not been left */
  char *error; /* the message of the failure that is being passed up, or NULL */

  Statements *statements; /* the cache for SQL that depends on no schema */
  Statements *caches;     /* a list of every cache, `statements` included */
  bool has_full_cache;    /* some cache holds more statements than it should keep */
  bool has_close_signal;  /* copyext_close_signal is connected: see close_signal.h */

  Builtins builtins;
  bool watches_deserialize;    /* this SQLite needs deserialize_check */
  bool json_tables_are_unsafe; /* json_each and json_tree must run in `json_db` */
  sqlite3 *json_db;            /* an empty database, opened on first need: see json_statement.h */
  Statements *json_statements; /* the cache for `json_db` */

  struct StoredCode *stored_code;   /* a list, with an entry for each database */
  unsigned stored_code_changes;     /* goes up whenever an entry may have changed */
  struct CallerMemos *caller_memos; /* recent results of callers_find */

  bool run_has_journal;   /* copyext_run joined this transaction, and BEGIN had opened it by then */
  unsigned writing_calls; /* paces the scans of atomic_is_done_by_caller */
  CopyMap *copy_map;      /* of the running copy, else of the last one */
  sqlite3_stmt *rollback_guard; /* see rollback_guard.h */
};

void connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* In the numbering of sqlite3_db_name. */
enum { MAIN_DATABASE, TEMP_DATABASE, FIRST_ATTACHED_DATABASE };

/* Whether SCHEMA is attached. False too for `temp` until something is put in it. */
bool connection_has_schema(const Connection *connection, const char *schema);

/* Changes with each commit in SCHEMA that this connection has made or seen. It takes no lock. */
unsigned connection_file_version(const Connection *connection, const char *schema);

/*
** All work that runs statements goes between these two, and pairs may nest. The caches are trimmed
** only when the outermost pair ends. Call connection_leave only if connection_enter succeeded.
*/
int connection_enter(Connection *connection);
void connection_leave(Connection *connection);

#endif
