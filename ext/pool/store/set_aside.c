#include "pool/store/set_aside.h"

#include <limits.h>

#include "base/memory.h"

enum { ACCESS_COLUMNS = 5 };

typedef struct SetAsideLoan {
  Value columns[ACCESS_COLUMNS]; /* its row of copyext_accesses */
} SetAsideLoan;

static void forget_last_loan(Store *store) {
  SetAsideLoan *loan = &store->set_aside.at[--store->set_aside.count];
  for (int i = 0; i < ACCESS_COLUMNS; i++)
    value_clear(&loan->columns[i]);
}

static int keep_loan(Store *store, sqlite3_stmt *row) {
  TRY(ARRAY_RESERVE(&store->set_aside));
  SetAsideLoan *loan = &store->set_aside.at[store->set_aside.count++];
  *loan = (SetAsideLoan){0};
  for (int i = 0; i < ACCESS_COLUMNS; i++) {
    TRY(value_view_column(row, i, &loan->columns[i]));
    TRY(value_keep(&loan->columns[i]));
  }
  return SQLITE_OK;
}

int set_aside_take(Store *store) {
  sqlite3_stmt *stmt;
  int rc = statement_open(
      store->statements,
      SQL("SELECT id, ref, family, field, kind FROM \"%w\".copyext_accesses", store->schema),
      &stmt);
  while (statement_next(store->connection, stmt, &rc))
    rc = keep_loan(store, stmt);
  TRY(statement_close(stmt, rc));
  store->set_aside.newer_savepoint = INT_MAX;
  return statement_run(store->statements, SQL("DELETE FROM \"%w\".copyext_accesses", store->schema),
                       NULL, NULL);
}

static int put_back_last_loan(Store *store) {
  const SetAsideLoan *loan = &store->set_aside.at[store->set_aside.count - 1];
  sqlite3_stmt *stmt;
  int rc = statement_open(
      store->statements,
      SQL("INSERT INTO \"%w\".copyext_accesses VALUES(?1, ?2, ?3, ?4, ?5)", store->schema), &stmt);
  for (int i = 0; i < ACCESS_COLUMNS && rc == SQLITE_OK; i++)
    rc = value_bind(stmt, i + 1, &loan->columns[i]);
  if (rc == SQLITE_OK) rc = statement_step(store->connection, stmt, NULL);
  TRY(statement_close(stmt, rc));
  forget_last_loan(store);
  return SQLITE_OK;
}

int set_aside_put_back(Store *store) {
  if (store->set_aside.count == 0 || store->set_aside.putting_back) return SQLITE_OK;
  sqlite3 *db = store->connection->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = SQLITE_OK;
  store->set_aside.putting_back = true;
  while (rc == SQLITE_OK && store->set_aside.count > 0)
    rc = put_back_last_loan(store);
  store->set_aside.putting_back = false;
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}

int set_aside_begin_savepoint(Store *store, int savepoint) {
  store->set_aside.newer_savepoint = savepoint;
  return set_aside_put_back(store);
}

void set_aside_roll_back_to(Store *store, int savepoint) {
  /*
  ** Keep the loans if this savepoint is newer than the COMMIT. That happens when putting them back
  ** fails in xSavepoint, and SQLite rolls back to the savepoint that it was opening.
  */
  if (savepoint < store->set_aside.newer_savepoint) set_aside_clear(store);
}

void set_aside_clear(Store *store) {
  while (store->set_aside.count > 0)
    forget_last_loan(store);
  sqlite3_free(store->set_aside.at);
  store->set_aside.at = NULL;
  store->set_aside.capacity = 0;
}
