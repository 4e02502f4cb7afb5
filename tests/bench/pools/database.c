/* Databases and statements, for a program that stops at the first error. */
#include <stdio.h>
#include <string.h>

#include "bench.h"

const char *const storage_names[STORAGE_COUNT] = {"memory", "wal"};

static void check(sqlite3 *db, int rc) {
  if (rc != SQLITE_OK) die("%s", sqlite3_errmsg(db));
}

sqlite3 *database_open(Storage storage, sqlite3 *original) {
  char path[4096] = ":memory:";
  if (storage == IN_WAL_FILE) {
    i64 token;
    sqlite3_randomness(sizeof token, &token);
    snprintf(path, sizeof path, "%s/bench-%llx.db", settings.scratch, token);
  }
  sqlite3 *db;
  int rc = sqlite3_open(path, &db);
  check(db, rc);
  if (original) {
    sqlite3_backup *backup = sqlite3_backup_init(db, "main", original, "main");
    if (backup) sqlite3_backup_step(backup, -1);
    check(db, backup ? sqlite3_backup_finish(backup) : SQLITE_ERROR);
  }
  char *error = NULL;
  check(db, sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, NULL));
  if (sqlite3_load_extension(db, settings.extension, NULL, &error) != SQLITE_OK) die("%s", error);
  if (storage == IN_WAL_FILE) run(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", 0);
  run(db, "PRAGMA temp_store = MEMORY", 0);
  return db;
}

void database_close(sqlite3 *db) {
  char path[4096];
  snprintf(path, sizeof path, "%s", sqlite3_db_filename(db, "main"));
  check(db, sqlite3_close(db));
  if (*path && remove(path) != 0) die("cannot remove %s", path);
}

sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *stmt;
  check(db, sqlite3_prepare_v2(db, sql, -1, &stmt, NULL));
  return stmt;
}

bool step(sqlite3_stmt *stmt) {
  int rc = sqlite3_step(stmt);
  if (rc == SQLITE_ROW || rc == SQLITE_DONE) return rc == SQLITE_ROW;
  die("%s\nin %s", sqlite3_errmsg(sqlite3_db_handle(stmt)), sqlite3_sql(stmt));
}

/* A statement is prepared only in its turn, since an earlier one may create its table. */
static bool script_extend(Script *script) {
  sqlite3_stmt *stmt;
  if (!*script->unprepared) return false;
  check(script->db,
        sqlite3_prepare_v2(script->db, script->unprepared, -1, &stmt, &script->unprepared));
  if (!stmt) return false;
  if (script->count == COUNT_OF(script->at)) die("a script has too many statements");
  script->at[script->count++] = stmt;
  return true;
}

i64 script_run(Script *script, i64 argument) {
  i64 result = 0;
  for (int i = 0; i < script->count || script_extend(script); i++) {
    sqlite3_stmt *stmt = script->at[i];
    if (sqlite3_bind_parameter_count(stmt) > 0) sqlite3_bind_int64(stmt, 1, argument);
    while (step(stmt))
      result = sqlite3_column_int64(stmt, 0);
    sqlite3_reset(stmt);
  }
  return result;
}

void script_clear(Script *script) {
  while (script->count > 0)
    sqlite3_finalize(script->at[--script->count]);
}

i64 run(sqlite3 *db, const char *sql, i64 argument) {
  Script script = {db, sql};
  i64 result = script_run(&script, argument);
  script_clear(&script);
  return result;
}
