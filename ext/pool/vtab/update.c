/* xUpdate: INSERT, UPDATE and DELETE on a pool, by the same store calls as the SQL functions. */
#include "pool/dynamic/columns.h"
#include "pool/store/access.h"
#include "pool/store/objects.h"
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
** Whether the statement will itself undo all its rows if this one fails, so that the row needs no
** atomic_run. When journals are in memory, each atomic_run would walk all that has been journaled.
**
** An UPDATE or DELETE of one row has no statement journal, and scans just before its xUpdate. The
** address ROWID identifies the statement. If the same address comes again with no scan in between,
** the statement changes many rows, and so has a journal.
**
** A statement that began in autocommit mode has none. If it fails, SQLite rolls back the
** transaction instead, but not if a hook has run BEGIN by then, as Python's sqlite3 module may.
*/
static bool statement_undoes_row(const PoolTable *table, sqlite3_value *rowid, int on_conflict) {
  return rowid == table->last_rowid_argument && !table->began_in_autocommit &&
         sqlite3_value_type(rowid) != SQLITE_NULL && on_conflict != SQLITE_IGNORE &&
         on_conflict != SQLITE_FAIL;
}

int pool_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid) {
  PoolTable *table = (PoolTable *)vtab;
  Store *store = table->store;
  int on_conflict = sqlite3_vtab_on_conflict(store->connection->db);
  RowChange change = {table, argc, argv, .replaces = on_conflict == SQLITE_REPLACE};
  int rc = store_enter(store);
  if (rc != SQLITE_OK) return pool_table_result(table, rc);
  rc = statement_undoes_row(table, argv[CHANGE_OLD_ROWID], on_conflict)
           ? store_write_in_place(store, change_row, &change)
           : store_write(store, change_row, &change);
  store_leave(store);
  table->last_rowid_argument = rc == SQLITE_OK ? argv[CHANGE_OLD_ROWID] : NULL;
  *rowid = change.ref;
  return pool_table_result(table, rc);
}
