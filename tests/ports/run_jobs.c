/*
** Usage: run_jobs LIBRARY
**
** Does the jobs that jobs.db lists, with the extension LIBRARY, and records there what each gave.
** jobs.tcl describes the tables. It is compiled for each target, and run_jobs.mjs is its twin.
*/
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, sqlite3 *db) {
  if (holds) return;
  fprintf(stderr, "%s\n", sqlite3_errmsg(db));
  exit(1);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *stmt;
  require(sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) == SQLITE_OK, db);
  return stmt;
}

static void insert(sqlite3_stmt *stmt) {
  sqlite3_step(stmt);
  require(sqlite3_reset(stmt) == SQLITE_OK, sqlite3_db_handle(stmt));
}

static const char *text(sqlite3_stmt *stmt, int column) {
  return (const char *)sqlite3_column_text(stmt, column);
}

/* JOB has the columns file, setup and statement. */
static void run_job(const char *library, sqlite3_stmt *job, sqlite3_stmt *outcome) {
  sqlite3 *db;
  char *error;
  sqlite3_open(text(job, 0), &db);
  sqlite3_enable_load_extension(db, 1);
  if (sqlite3_load_extension(db, library, NULL, &error) != SQLITE_OK) {
    fprintf(stderr, "%s\n", error);
    exit(1);
  }
  require(sqlite3_exec(db, text(job, 1), NULL, NULL, NULL) == SQLITE_OK, db);

  sqlite3_bind_value(outcome, 1, sqlite3_column_value(job, 0));
  sqlite3_bind_text(outcome, 2, "value", -1, SQLITE_STATIC);
  sqlite3_stmt *stmt;
  int rc = sqlite3_prepare_v2(db, text(job, 2), -1, &stmt, NULL);
  while (stmt && (rc = sqlite3_step(stmt)) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(stmt); i++) {
      sqlite3_bind_value(outcome, 3, sqlite3_column_value(stmt, i));
      insert(outcome);
    }
  }
  sqlite3_bind_text(outcome, 2, rc == SQLITE_DONE ? "done" : "error", -1, SQLITE_STATIC);
  sqlite3_bind_text(outcome, 3, rc == SQLITE_DONE ? "" : sqlite3_errmsg(db), -1, SQLITE_TRANSIENT);
  insert(outcome);
  sqlite3_finalize(stmt);
  require(sqlite3_close(db) == SQLITE_OK, db);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  sqlite3 *jobs;
  sqlite3_open("jobs.db", &jobs);
  require(sqlite3_exec(jobs, "BEGIN", NULL, NULL, NULL) == SQLITE_OK, jobs);
  sqlite3_stmt *job = prepare(jobs, "SELECT file, setup, statement FROM job");
  sqlite3_stmt *outcome = prepare(jobs, "INSERT INTO outcome VALUES(?, ?, ?)");
  while (sqlite3_step(job) == SQLITE_ROW)
    run_job(argv[1], job, outcome);
  sqlite3_finalize(job);
  sqlite3_finalize(outcome);
  require(sqlite3_exec(jobs, "COMMIT", NULL, NULL, NULL) == SQLITE_OK, jobs);
  return sqlite3_close(jobs);
}
