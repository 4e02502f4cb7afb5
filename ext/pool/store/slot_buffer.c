#include "pool/store/slot_buffer.h"

/*
** Neither of these opens a statement journal, which would call xSavepoint from xSavepoint. With
** OR IGNORE, a second try does no harm.
*/
static const char delete_taken[] = "DELETE FROM %s WHERE ref <= ?1";
static const char insert_freed[] = "INSERT OR IGNORE INTO %s VALUES(?1)";

static void write_insert_batch(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *root = owner;
  sqlite3_str_appendf(sql, "INSERT OR IGNORE INTO %s VALUES(?)", root->shadow[SHADOW_FREE]);
  for (int i = 1; i < SLOT_BUFFER_SIZE; i++)
    sqlite3_str_appendall(sql, ", (?)");
}

/*
** SQLite 3.54 opens a journal for any INSERT of several rows, so this must not run in xSavepoint.
** Each such journal costs a walk of the outer one, so after the first the rows go in singly.
*/
static int pay_batch(SlotBuffer *buffer) {
  const Pool *root = buffer->root;
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(root->statements, write_insert_batch, root, "", &stmt));
  for (int i = 0; i < SLOT_BUFFER_SIZE; i++)
    sqlite3_bind_int64(stmt, i + 1, buffer->owed_freed[i]);
  buffer->is_paying_batch = true;
  int rc = statement_finish(pool_connection(root), stmt);
  sqlite3_reset(stmt);
  buffer->is_paying_batch = false;
  if (rc == SQLITE_OK) buffer->owed_count = 0;
  return rc;
}

static int pay_all(SlotBuffer *buffer, bool may_batch) {
  const Pool *root = buffer->root;
  const char *table = root->shadow[SHADOW_FREE];
  if (buffer->owed_taken) {
    TRY(statement_run(root->statements, SQL(delete_taken, table), INTS(buffer->owed_taken), NULL));
    buffer->owed_taken = 0;
  }
  if (may_batch && !buffer->batch_has_journal &&
      sqlite3_limit(pool_connection(root)->db, SQLITE_LIMIT_VARIABLE_NUMBER, -1) >=
          SLOT_BUFFER_SIZE)
    return pay_batch(buffer);
  for (; buffer->owed_count > 0; buffer->owed_count--) {
    TRY(statement_run(root->statements, SQL(insert_freed, table),
                      INTS(buffer->owed_freed[buffer->owed_count - 1]), NULL));
  }
  return SQLITE_OK;
}

static int pay_keeping_last_rowid(SlotBuffer *buffer, bool may_batch) {
  assert(buffer->root && !(buffer->owed_taken && buffer->owed_count > 0));
  sqlite3 *db = pool_connection(buffer->root)->db;
  i64 last_rowid = sqlite3_last_insert_rowid(db);
  int rc = pay_all(buffer, may_batch);
  sqlite3_set_last_insert_rowid(db, last_rowid);
  return rc;
}

int slot_buffer_pay(SlotBuffer *buffer) {
  if (!buffer->owed_taken && buffer->owed_count == 0) return SQLITE_OK;
  if (!buffer->is_paying_batch) return pay_keeping_last_rowid(buffer, false);
  buffer->batch_has_journal = true;
  return SQLITE_OK;
}

/*
** The last payment comes from sqlite3_reset if the application stops at a row of RETURNING. In
** defensive mode, a write to a shadow table can be run then, but not prepared.
*/
static int prepare_payment(const SlotBuffer *buffer, const char *format) {
  sqlite3_stmt *stmt;
  if (buffer->owed_taken || buffer->owed_count > 0) return SQLITE_OK;
  return statement_open(buffer->root->statements, SQL(format, buffer->root->shadow[SHADOW_FREE]),
                        &stmt);
}

int slot_buffer_owe_taken(SlotBuffer *buffer, Ref ref) {
  TRY(prepare_payment(buffer, delete_taken));
  buffer->owed_taken = ref;
  return SQLITE_OK;
}

int slot_buffer_owe_freed(SlotBuffer *buffer, Ref ref) {
  assert(buffer->owed_count < SLOT_BUFFER_SIZE);
  TRY(prepare_payment(buffer, insert_freed));
  buffer->owed_freed[buffer->owed_count++] = ref;
  return buffer->owed_count == SLOT_BUFFER_SIZE ? pay_keeping_last_rowid(buffer, true) : SQLITE_OK;
}

void slot_buffer_forget(SlotBuffer *buffer) {
  buffer->root = NULL;
  buffer->appended.list = NULL;
  buffer->ahead_count = buffer->ahead_used = buffer->owed_count = 0;
  buffer->new_slot = buffer->owed_taken = 0;
}

int slot_buffer_begin_savepoint(SlotBuffer *buffer, int savepoint) {
  TRY(slot_buffer_pay(buffer));
  buffer->savepoints = savepoint + 1;
  if (buffer->covered > savepoint) buffer->covered = savepoint;
  return SQLITE_OK;
}

int slot_buffer_release(SlotBuffer *buffer, int savepoint) {
  buffer->savepoints = savepoint;
  return slot_buffer_pay(buffer);
}

/* SQLite also rolls back to a savepoint that failed to open, which undoes nothing. */
void slot_buffer_roll_back_to(SlotBuffer *buffer, int savepoint) {
  if (savepoint < buffer->savepoints) slot_buffer_forget(buffer);
}

void slot_buffer_end_transaction(SlotBuffer *buffer) {
  slot_buffer_forget(buffer);
  buffer->is_watched = false;
  buffer->savepoints = buffer->covered = 0;
}
