#include "base/atomic.h"

#include "base/callback.h"
#include "base/token.h"

typedef struct AtomicJob {
  Callback callback;
  Work *work;
  void *argument;
  bool was_autocommit;
  int rc; /* what `work` returned */
} AtomicJob;

static void atomic_work(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  AtomicJob *job = (AtomicJob *)self;
  /*
  ** SQLite undoes and restarts a statement whose schema is stale. If that undoing fails, it ends
  ** the transaction and restarts all the same.
  */
  bool has_ended =
      !job->was_autocommit && sqlite3_get_autocommit(sqlite3_context_db_handle(context));
  job->rc = has_ended ? SQLITE_ABORT_ROLLBACK : job->work(job->argument);
  if (job->rc == SQLITE_OK) {
    sqlite3_result_int(context, 0);
  } else {
    /*
    ** If undoing the statement fails and ends the transaction, SQLite reports that failure only in
    ** place of SQLITE_CONSTRAINT. atomic_run reads the real code from JOB.
    */
    sqlite3_result_error_code(context, SQLITE_CONSTRAINT);
  }
}

int atomic_run(Statements *cache, const char *target, Work *work, void *argument) {
  Connection *connection = statements_connection(cache);
  AtomicJob job = {{atomic_work}, work, argument, sqlite3_get_autocommit(connection->db)};
  sqlite3_stmt *stmt;
  TRY(statement_open(cache, SQL("INSERT INTO %s SELECT NULL WHERE copyext_call(?1)", target),
                     &stmt));
  i64 last_rowid = sqlite3_last_insert_rowid(connection->db);
  callback_bind(stmt, 1, &job.callback);
  int rc = sqlite3_step(stmt);
  if (rc == SQLITE_ROW) rc = sqlite3_step(stmt); /* the row of PRAGMA count_changes */
  if (job.rc != SQLITE_OK && rc == SQLITE_CONSTRAINT) {
    rc = job.rc;
  } else if (rc == SQLITE_DONE) {
    rc = SQLITE_OK;
  } else if (rc == SQLITE_INTERRUPT) {
    error_clear(connection); /* SQLite may still have the message of that SQLITE_CONSTRAINT */
  } else {
    error_from_sqlite(connection, rc);
  }
  sqlite3_reset(stmt);
  sqlite3_set_last_insert_rowid(connection->db, last_rowid);
  return rc;
}

/*
** ROLLBACK needs memory to be prepared, and an open BEGIN. The last resort needs neither: SQLite
** rolls back when a statement that might write, such as WRITER, is interrupted. WRITER must have no
** statement journal, or after a failed allocation SQLite would undo only that.
*/
static void roll_back_transaction(sqlite3 *db, sqlite3_stmt *writer) {
  if (sqlite3_txn_state(db, NULL) != SQLITE_TXN_WRITE) return;
  if (sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL) == SQLITE_OK) return;
  sqlite3_interrupt(db);
  sqlite3_step(writer);
  sqlite3_reset(writer);
}

int atomic_run_unjournaled(Statements *cache, const char *target, Work *work, void *argument) {
  sqlite3 *db = statements_connection(cache)->db;
  sqlite3_stmt *writer;
  TRY(statement_open(cache, SQL("INSERT OR IGNORE INTO %s SELECT NULL WHERE 0", target), &writer));
  i64 last_rowid = sqlite3_last_insert_rowid(db), changes = sqlite3_total_changes64(db);
  int rc = work(argument);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  if (rc == SQLITE_OK || sqlite3_total_changes64(db) == changes) return rc;
  roll_back_transaction(db, writer);
  /* OR IGNORE would swallow SQLITE_CONSTRAINT, and go on without its transaction. */
  return (rc & 0xff) == SQLITE_CONSTRAINT ? SQLITE_ABORT_ROLLBACK : rc;
}

/* Whether SQL is `INSERT INTO copyext_run ... SELECT`. */
static bool is_run_of_select(const char *sql) {
  Token token = token_first(sql);
  if (!token_is(token, "INSERT") || !token_names(token_after(token_after(token)), "copyext_run"))
    return false;
  for (int depth = 0; token.kind != TOKEN_END; token = token_after(token)) {
    depth += token_depth_change(token);
    if (depth == 0 && token_is(token, "SELECT")) return true;
  }
  return false;
}

/*
** Whether the calling statement surely has a journal, given `run_has_journal`. An INSERT ... SELECT
** has one if it started inside a transaction.
**
** SQLite does not say which running statement called, so exactly one must be a candidate. Our own
** cached readers are not candidates: they call none of the functions that ask this.
*/
static bool caller_has_journal(const Connection *connection) {
  sqlite3_stmt *caller = NULL;
  for (sqlite3_stmt *stmt = NULL; (stmt = statement_next_running(connection->db, stmt)) != NULL;) {
    if (sqlite3_stmt_readonly(stmt) && statement_is_cached(connection, stmt)) continue;
    if (caller) return false;
    caller = stmt;
  }
  return caller && is_run_of_select(statement_sql(caller));
}

/* What the calls in one run of a statement share. SQLite frees it when the run ends. */
typedef struct CallerJournal {
  bool exists;        /* the statement has a statement journal */
  const char *target; /* of the previous call, whose atomic_run opened that database's journal */
} CallerJournal;

bool atomic_is_done_by_caller(Connection *connection, sqlite3_context *context,
                              const char *target) {
  /* Under a negative number, SQLite keeps auxiliary data for the whole run of a statement. */
  enum { AUXDATA_NUMBER = -0x636f70, CALLS_BETWEEN_SCANS = 1024 };
  /* A function may run BEGIN at any row, so only copyext_run's xBegin knows of a journal. */
  if (!connection->run_has_journal) return false;
  CallerJournal *journal = sqlite3_get_auxdata(context, AUXDATA_NUMBER);
  if (journal) {
    bool covers = journal->exists && journal->target == target;
    journal->target = target;
    return covers;
  }
  /* caller_has_journal scans every statement of the connection, so it is run seldom. */
  if (++connection->writing_calls % CALLS_BETWEEN_SCANS != 0) return false;
  journal = sqlite3_malloc64(sizeof *journal);
  if (!journal) return false;
  *journal = (CallerJournal){caller_has_journal(connection), target};
  sqlite3_set_auxdata(context, AUXDATA_NUMBER, journal, sqlite3_free);
  return false;
}
