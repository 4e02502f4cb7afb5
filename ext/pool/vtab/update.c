/* xUpdate: INSERT, UPDATE and DELETE on a pool, by the same store calls as the SQL functions. */
#include "base/token.h"
#include "pool/dynamic/columns.h"
#include "pool/store/access.h"
#include "pool/store/objects.h"
#include "pool/store/simple.h"
#include "pool/store/write.h"
#include "pool/vtab/table.h"

/* The arguments of xUpdate. DELETE has only the first. */
enum { CHANGE_OLD_ROWID, CHANGE_NEW_ROWID, CHANGE_REF, CHANGE_FIELDS };

typedef struct RowChange {
  PoolTable *table;
  int argc;
  sqlite3_value **argv;
  bool replaces; /* the statement has OR REPLACE */
  Ref ref;       /* of the object that is changed, or was added */
} RowChange;

static int check_ref_unwritten(const RowChange *change, bool is_insert) {
  sqlite3_value **argv = change->argv;
  bool unwritten;
  if (is_insert) {
    unwritten = sqlite3_value_type(argv[CHANGE_NEW_ROWID]) == SQLITE_NULL &&
                sqlite3_value_type(argv[CHANGE_REF]) == SQLITE_NULL;
  } else {
    unwritten = sqlite3_value_int64(argv[CHANGE_NEW_ROWID]) ==
                    sqlite3_value_int64(argv[CHANGE_OLD_ROWID]) &&
                (sqlite3_value_nochange(argv[CHANGE_REF]) ||
                 sqlite3_value_int64(argv[CHANGE_REF]) == change->ref);
  }
  if (unwritten) return SQLITE_OK;
  return fail(change->table->store->connection, "ref cannot be written; the pool issues it");
}

/* SQLite hands an omitted column to INSERT as NULL, so there a NULL takes the DEFAULT. */
static int read_columns(const RowChange *change, bool is_insert, Record *record) {
  record->replaces = change->replaces;
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    sqlite3_value *column = change->argv[CHANGE_FIELDS + i];
    Value value;
    TRY(value_view(column, &value));
    if (is_insert ? value_is_null(&value) && field->has_default : sqlite3_value_nochange(column)) {
      continue;
    }
    TRY(record_set(record, field, &value));
  }
  return SQLITE_OK;
}

static int view_changed(sqlite3_value *column, Value *value) {
  return sqlite3_value_nochange(column) ? SQLITE_OK : value_view(column, value);
}

static int write_dynamic_row(RowChange *change, const Pool *pool, const Object *object) {
  DynamicColumns columns = {.marks_unchanged = sqlite3_value_nochange(change->argv[CHANGE_REF])};
  TRY(view_changed(change->argv[CHANGE_FIELDS + DYNAMIC_TYPE], &columns.type));
  TRY(view_changed(change->argv[CHANGE_FIELDS + DYNAMIC_VALUE], &columns.value));
  return object ? columns_update(change->table->store, object, &columns)
                : columns_insert(change->table->store, pool, &columns, &change->ref);
}

/* OBJECT is NULL for an INSERT. */
static int write_row(RowChange *change, const Pool *pool, const Object *object) {
  Store *store = change->table->store;
  TRY(check_ref_unwritten(change, !object));
  if (pool->dynamic) return write_dynamic_row(change, pool, object);
  Record record;
  int rc = record_init(&record, pool);
  if (rc == SQLITE_OK) rc = read_columns(change, !object, &record);
  if (rc == SQLITE_OK && object && !sqlite3_value_nochange(change->argv[CHANGE_REF])) {
    rc = object_omit_unchanged(store, object, &record);
  }
  if (rc == SQLITE_OK && object && change->replaces) {
    rc = object_default_nulls(store, object, &record);
  }
  if (rc == SQLITE_OK) {
    rc = object ? object_update(store, object, &record) : object_add(store, &record, &change->ref);
  }
  record_clear(&record);
  return rc;
}

static int change_row(void *argument) {
  RowChange *change = argument;
  Store *store = change->table->store;
  const Pool *pool;
  Value rowid;
  TRY(pool_table_pool(change->table, &pool));
  TRY(value_view(change->argv[CHANGE_OLD_ROWID], &rowid));
  if (value_is_null(&rowid)) return write_row(change, pool, NULL);

  Object object;
  TRY(access_resolve(store, &rowid, &change->ref));
  TRY(object_find(store, change->ref, &object));
  /* SQLite chose the rows first, and the change to an earlier one may have taken this one away. */
  if (!object.type || !pool_is_a(object.type, pool)) return SQLITE_OK;
  return change->argc == 1 ? object_remove(store, &object) : write_row(change, pool, &object);
}

/*
** Whether this row is of the same statement as the last, which so changes many rows. The address
** ROWID identifies the statement, but a statement of one row may be run many times. If that is an
** UPDATE or a DELETE, it scans just before each xUpdate. If it is an INSERT, its end adds to the
** total of changes.
*/
static bool statement_goes_on(const PoolTable *table, sqlite3_value *rowid) {
  return rowid == table->last_rowid_argument &&
         (sqlite3_value_type(rowid) != SQLITE_NULL ||
          table->changes_after_row == sqlite3_total_changes64(table->connection->db));
}

/*
** Whether a statement of many rows will itself undo them all if one fails, so that a row needs no
** atomic_run. When journals are in memory, each atomic_run would walk all that has been journaled.
**
** A statement that began in autocommit mode has no journal. If it fails, SQLite rolls back the
** transaction instead, but not if a hook has run BEGIN by then, as Python's sqlite3 module may.
*/
static bool statement_undoes_rows(const PoolTable *table, int on_conflict) {
  return table->is_in_transaction && !table->began_in_autocommit && on_conflict != SQLITE_IGNORE &&
         on_conflict != SQLITE_FAIL;
}

static bool sql_is_update_from(const char *sql) {
  bool is_update = false;
  int depth = 0;
  for (Token token = token_first(sql); token.kind != TOKEN_END; token = token_after(token)) {
    depth += token_depth_change(token);
    is_update |= depth == 0 && token_is(token, "UPDATE");
    if (is_update && depth == 0 && token_is(token, "FROM")) return true;
  }
  return false;
}

/*
** Whether an UPDATE of many rows has a journal. SQLite gives none to UPDATE ... FROM, and only the
** statement's text tells the two apart. In a trigger, either has that of the outer statement.
*/
static bool update_has_journal(PoolTable *table) {
  sqlite3 *db = table->connection->db;
  if (table->update_journal != JOURNAL_UNKNOWN) return table->update_journal == JOURNAL_OPEN;
  table->update_journal = JOURNAL_OPEN;
  for (sqlite3_stmt *stmt = NULL; (stmt = statement_next_running(db, stmt));) {
    if (sql_is_update_from(statement_sql(stmt))) table->update_journal = JOURNAL_NONE;
  }
  return table->update_journal == JOURNAL_OPEN;
}

static int insert_simply(RowChange *change, SimpleCaller caller, const Pool *pool) {
  Record record;
  TRY(check_ref_unwritten(change, true));
  int rc = record_init(&record, pool);
  if (rc == SQLITE_OK) rc = read_columns(change, true, &record);
  if (rc == SQLITE_OK) rc = simple_add(change->table->store, caller, &record, &change->ref);
  record_clear(&record);
  return rc;
}

/* Makes the change if it is an INSERT or a DELETE that may be simple. */
static int try_simply(RowChange *change, SimpleCaller caller, bool *is_simple) {
  Store *store = change->table->store;
  sqlite3_value *rowid = change->argv[CHANGE_OLD_ROWID];
  bool is_delete = change->argc == 1, removed;
  const Pool *pool;
  if (!is_delete && sqlite3_value_type(rowid) != SQLITE_NULL) return SQLITE_OK;
  if (!simple_moment(store)) return SQLITE_OK;
  TRY(pool_table_pool(change->table, &pool));
  if (!is_delete) {
    TRY(simple_adds(store, pool, is_simple));
    return *is_simple ? insert_simply(change, caller, pool) : SQLITE_OK;
  }
  /* The rowid may be a loan, or in a damaged file anything. */
  change->ref = sqlite3_value_int64(rowid);
  if (!ref_is_valid(change->ref) || catalog_family(store->catalog, change->ref) != pool)
    return SQLITE_OK;
  TRY(simple_removals(store, pool, is_simple));
  return *is_simple ? simple_remove(store, caller, pool, change->ref, &removed) : SQLITE_OK;
}

static int make_change(RowChange *change, SimpleCaller caller) {
  Store *store = change->table->store;
  bool is_simple = false;
  TRY(try_simply(change, caller, &is_simple));
  if (is_simple) return SQLITE_OK;
  TRY(slot_buffer_pay(&store->slots));
  return (caller.undoes ? store_write_in_place : store_write)(store, change_row, change);
}

/* Whether the last row was a simple write, and nothing has happened since. */
static bool streak_goes_on_in(const PoolTable *table) {
  const Store *store = table->store;
  return table->is_in_transaction && store->depth == 0 && store->stores->write_depth == 0 &&
         table->catalog_loads == store->catalog_loads &&
         slot_buffer_continues(&store->slots, table->connection->db, table->pool);
}

int pool_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid) {
  PoolTable *table = (PoolTable *)vtab;
  Store *store = table->store;
  sqlite3 *db = table->connection->db;
  int on_conflict = sqlite3_vtab_on_conflict(db);
  RowChange change = {table, argc, argv, .replaces = on_conflict == SQLITE_REPLACE};
  bool goes_on = statement_goes_on(table, argv[CHANGE_OLD_ROWID]);
  SimpleCaller caller = {.undoes = goes_on && statement_undoes_rows(table, on_conflict),
                         .may_owe = goes_on && streak_goes_on_in(table)};
  if (!goes_on) table->update_journal = JOURNAL_UNKNOWN;
  if (caller.undoes && argc > 1 && sqlite3_value_type(argv[CHANGE_OLD_ROWID]) != SQLITE_NULL) {
    caller.undoes = update_has_journal(table);
  }
  if (caller.may_owe) {
    store_resume(store);
  } else {
    int rc = store_enter(store);
    if (rc != SQLITE_OK) return pool_table_result(table, rc);
  }
  store->slots.is_watched |= table->is_in_transaction;
  int rc = make_change(&change, caller);
  store_leave(store);
  table->last_rowid_argument = rc == SQLITE_OK ? argv[CHANGE_OLD_ROWID] : NULL;
  table->changes_after_row = sqlite3_total_changes64(db);
  *rowid = change.ref;
  return pool_table_result(table, rc);
}
