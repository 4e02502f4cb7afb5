/*
** The SQL that an empty target is given. Each line of the input is a statement that builds the
** source. A line that starts with `!` is also put in sqlite_schema just as it stands, as in a file
** that some other program wrote.
*/
#include <string.h>

#include "fuzz.h"

enum { MOST_LINES = 12, STEPS_OF_A_CHECK = 1000, MOST_CHECKS = 200 };

/* The input may build and fill tables, and reach nothing else. */
static int allow_building(void *unused, int action, const char *first, const char *second,
                          const char *schema, const char *trigger) {
  bool is_control = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                    action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
  bool sets_pragma =
      action == SQLITE_PRAGMA && second && !strstr(first, "_list") && !strstr(first, "info");
  return is_control || sets_pragma ? SQLITE_DENY : SQLITE_OK;
}

static int stop_endless_query(void *checks) {
  return ++*(int *)checks > MOST_CHECKS;
}

/* Returns whether sqlite_schema was written by hand. */
static bool build_source(sqlite3 *db, const char *input) {
  bool is_edited = false;
  int checks = 0;
  sqlite3_progress_handler(db, STEPS_OF_A_CHECK, stop_endless_query, &checks);
  for (int i = 0; *input && i < MOST_LINES && !sqlite3_get_autocommit(db); i++) {
    bool is_stored = *input == '!';
    int size = (int)strcspn(input += is_stored, "\n");
    char *line = sqlite3_mprintf("%.*s", size, input);
    sqlite3_set_authorizer(db, allow_building, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_stmt *stmt;
    sqlite3_prepare_v2(db, line, -1, &stmt, NULL);
    bool has_run = stmt && sqlite3_step(stmt) == SQLITE_DONE;
    sqlite3_finalize(stmt);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    sqlite3_set_authorizer(db, NULL, NULL);
    if (has_run && is_stored) {
      is_edited = true;
      fuzz_run(db, "PRAGMA writable_schema = ON", NULL);
      fuzz_run(db,
               "UPDATE sqlite_schema SET sql = $input"
               " WHERE rowid = (SELECT max(rowid) FROM sqlite_schema WHERE sql NOTNULL)",
               line);
      fuzz_run(db, "PRAGMA writable_schema = OFF", NULL);
    }
    sqlite3_free(line);
    input += size + (input[size] == '\n');
  }
  sqlite3_progress_handler(db, 0, NULL, NULL);
  fuzz_run(db, "COMMIT", NULL);
  return is_edited;
}

/* Only pools, and what needs them, may be left out. A virtual table makes its own storage. */
static const char what_the_target_lacks[] =
    "SELECT type, name FROM main.sqlite_schema WHERE name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
    " AND NOT EXISTS (SELECT 1 FROM main.sqlite_schema WHERE name LIKE 'copyext%')"
    " EXCEPT SELECT type, name FROM other.sqlite_schema";

void fuzz_one(sqlite3 *db, const char *input) {
  static const char copy[] =
      "SELECT deep_copy_rows('{\"main.*\": true}', '{\"into\": \"other\", \"keys\": \"same\"}')";
  bool is_edited = build_source(db, input);
  sqlite3 *source = fuzz_reopen(db);
  if (fuzz_run(source, "SELECT * FROM sqlite_schema", NULL) == SQLITE_OK) {
    fuzz_begin(source);
    int checks = 0;
    sqlite3_progress_handler(source, STEPS_OF_A_CHECK, stop_endless_query, &checks);
    int rc = fuzz_run(source, copy, NULL);
    sqlite3_progress_handler(source, 0, NULL, NULL);
    fuzz_require(source, rc != SQLITE_CORRUPT || is_edited, "SQLite's own SQL is called malformed");
    fuzz_require(source, sqlite3_txn_state(source, "main") != SQLITE_TXN_WRITE,
                 "the source is locked");
    if (rc != SQLITE_OK) {
      fuzz_require_no_rows(source, "SELECT 1 FROM other.sqlite_schema", NULL);
    } else if (!is_edited) {
      fuzz_require_no_rows(source, what_the_target_lacks, NULL);
    }
  }
  fuzz_close(source);
}
