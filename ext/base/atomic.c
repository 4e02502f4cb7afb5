#include "base/atomic.h"

#include "base/callback.h"

typedef struct AtomicJob {
  Callback callback;
  Work *work;
  void *argument;
  int rc;
} AtomicJob;

static void atomic_work(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  AtomicJob *job = (AtomicJob *)self;
  job->rc = job->work(job->argument);
  if (job->rc == SQLITE_OK) {
    sqlite3_result_int(context, 0);
  } else {
    /* The one code that SQLite replaces if undoing the statement fails and ends the transaction. */
    sqlite3_result_error_code(context, SQLITE_CONSTRAINT);
  }
}

int atomic_run(Statements *cache, const char *target, Work *work, void *argument) {
  Connection *connection = statements_connection(cache);
  AtomicJob job = {{atomic_work}, work, argument, SQLITE_OK};
  sqlite3_stmt *stmt;
  TRY(statement_open(cache, SQL("INSERT INTO %s SELECT NULL WHERE copyext_call(?1)", target),
                     &stmt));
  i64 last_rowid = sqlite3_last_insert_rowid(connection->db);
  callback_bind(stmt, 1, &job.callback);
  int rc = sqlite3_step(stmt);
  if (job.rc != SQLITE_OK && rc == SQLITE_CONSTRAINT) {
    rc = job.rc;
  } else if (rc == SQLITE_DONE) {
    rc = SQLITE_OK;
  } else {
    error_from_sqlite(connection, rc);
  }
  sqlite3_reset(stmt);
  sqlite3_set_last_insert_rowid(connection->db, last_rowid);
  return rc;
}
