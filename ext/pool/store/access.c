#include "pool/store/access.h"

#include "base/memory.h"
#include "base/text.h"
#include "pool/store/find.h"
#include "pool/store/set_aside.h"

#define SELECT_ACCESS "SELECT id, ref, field, kind FROM \"%w\".copyext_accesses"
enum { COLUMN_ID, COLUMN_REF, COLUMN_PLACE, COLUMN_KIND };

/* Not `kind <> 1`, for which SQLite cannot seek in an index. */
#define IS_NOT_SHARED "kind IN (0, 2)"
static_assert(ACCESS_CONSUMED == 0 && ACCESS_MUTABLE == 2, "IS_NOT_SHARED spells these out");

/* An unknown kind, which only a damaged file has, is read as a mutable loan. */
static AccessKind access_kind(sqlite3_stmt *row) {
  int kind = sqlite3_column_int(row, COLUMN_KIND);
  return kind == ACCESS_CONSUMED || kind == ACCESS_SHARED ? kind : ACCESS_MUTABLE;
}

/* Fails with "PROBLEM npc.weapon: ..." for the access in ROW. */
static int refuse_for(Store *store, const char *problem, sqlite3_stmt *row) {
  static const char *const states[] = {"is consumed; write it to end the access",
                                       "is borrowed; pool_return ends the loan",
                                       "is mutably borrowed; use the loan, or pool_return it"};
  Object object;
  TRY(object_find(store, sqlite3_column_int64(row, COLUMN_REF), &object));
  const char *pool = object.type ? object.type->name : "object";
  const char *state = states[access_kind(row)];
  if (sqlite3_column_type(row, COLUMN_PLACE) == SQLITE_NULL) {
    return fail(store->connection, "%s %s %lld: it %s", problem, pool, object.ref, state);
  }
  return fail(store->connection, "%s %s.%s: in %s %lld it %s", problem, pool,
              sqlite3_column_text(row, COLUMN_PLACE), pool, object.ref, state);
}

static bool loan_is_in_use(const Store *store, i64 id) {
  for (int i = 0; i < store->loans_in_use.count; i++) {
    if (store->loans_in_use.at[i] == id) return true;
  }
  return false;
}

/* Whether the access in ROW permits INTENT. PLACE is NULL if the caller wants the whole object. */
static bool access_allows(const Store *store, sqlite3_stmt *row, const Value *place,
                          Intent intent) {
  switch (access_kind(row)) {
  case ACCESS_CONSUMED: return intent == INTENT_WRITE && place;
  case ACCESS_SHARED: return intent == INTENT_READ || intent == INTENT_SHARE;
  default:
    return intent != INTENT_SHARE && intent != INTENT_REMOVE &&
           loan_is_in_use(store, sqlite3_column_int64(row, COLUMN_ID));
  }
}

/* Opens FORMAT, which names the schema once or twice, with NUMBER as ?1 and any PLACE as ?2. */
static int open_accesses(Store *store, const char *format, i64 number, const Value *place,
                         sqlite3_stmt **stmt) {
  *stmt = NULL;
  TRY(set_aside_put_back(store));
  TRY(statement_open(store->statements, SQL(format, store->schema, store->schema), stmt));
  sqlite3_bind_int64(*stmt, 1, number);
  return place ? value_bind(*stmt, 2, place) : SQLITE_OK;
}

/*
** Up to two accesses to the place in object ?1 that CONDITION picks. Two are enough: a place has
** either shared loans, which are all alike, or at most one mutable loan and one consumption.
*/
#define ACCESSES_AT(condition)                                                                     \
  "SELECT * FROM (" SELECT_ACCESS " WHERE ref = ?1 AND " condition " LIMIT 2)"

static int check_access(Store *store, sqlite3_stmt *row, const Value *place, Intent intent) {
  return access_allows(store, row, place, intent) ? SQLITE_OK
                                                  : refuse_for(store, "overlapping access to", row);
}

/* Checks the accesses to the whole of REF and, unless it is NULL, to PLACE. */
static int check_place(Store *store, Ref ref, const Value *place, Intent intent) {
  const char *format = place ? ACCESSES_AT("field = ?2") " UNION ALL " ACCESSES_AT("field ISNULL")
                             : ACCESSES_AT("field ISNULL");
  sqlite3_stmt *stmt;
  int rc = open_accesses(store, format, ref, place, &stmt);
  while (statement_next(store->connection, stmt, &rc))
    rc = check_access(store, stmt, place, intent);
  return statement_close(stmt, rc);
}

/* Makes STMT, which is at a row and has `field > ?2`, go on from the next place. */
static int skip_rest_of_place(sqlite3_stmt *stmt) {
  sqlite3_value *place = sqlite3_value_dup(sqlite3_column_value(stmt, COLUMN_PLACE));
  sqlite3_reset(stmt);
  int rc = place ? sqlite3_bind_value(stmt, 2, place) : SQLITE_NOMEM;
  sqlite3_value_free(place);
  return rc;
}

/* Checks the accesses to every place within REF. One shared loan of a place stands for them all. */
static int check_every_place(Store *store, Ref ref, Intent intent) {
  Value before_all = value_integer(INT64_MIN);
  sqlite3_stmt *stmt;
  int rc = open_accesses(store, SELECT_ACCESS " WHERE ref = +?1 AND field > ?2 ORDER BY field", ref,
                         &before_all, &stmt);
  while (statement_next(store->connection, stmt, &rc)) {
    rc = check_access(store, stmt, NULL, intent);
    if (rc == SQLITE_OK && access_kind(stmt) == ACCESS_SHARED) rc = skip_rest_of_place(stmt);
  }
  return statement_close(stmt, rc);
}

int access_check_overlap(Store *store, const Object *object, const Value *place, Intent intent) {
  TRY(check_place(store, object->ref, place, intent));
  return place ? SQLITE_OK : check_every_place(store, object->ref, intent);
}

int access_check_field(Store *store, const Object *object, const Field *field, Intent intent) {
  if (!store->may_have_accesses) return SQLITE_OK;
  Value place = access_place(field);
  return access_check_overlap(store, object, field->owner->dynamic ? NULL : &place, intent);
}

int access_check_column(Store *store, const Pool *pool, const Field *field, bool *blocked) {
  if (blocked) *blocked = false;
  if (!store->may_have_accesses) return SQLITE_OK;
  Value place = access_place(field);
  sqlite3_stmt *stmt;
  int rc = open_accesses(store,
                         SELECT_ACCESS " WHERE family = ?1 AND field = ?2 AND " IS_NOT_SHARED
                                       " UNION ALL " SELECT_ACCESS
                                       " WHERE family = ?1 AND field ISNULL AND " IS_NOT_SHARED,
                         pool->family, &place, &stmt);
  while (statement_next(store->connection, stmt, &rc)) {
    if (access_allows(store, stmt, &place, INTENT_READ)) continue;
    Object object;
    rc = object_find(store, sqlite3_column_int64(stmt, COLUMN_REF), &object);
    if (rc != SQLITE_OK || !object.type || !pool_is_a(object.type, pool)) continue;
    if (blocked) {
      *blocked = true;
    } else {
      rc = refuse_for(store, "overlapping access to", stmt);
    }
    break;
  }
  return statement_close(stmt, rc);
}

/* Fails with PROBLEM if the statement finds any access. */
static int refuse_any(Store *store, const char *format, i64 number, const char *problem) {
  if (!store->may_have_accesses) return SQLITE_OK;
  sqlite3_stmt *stmt;
  int rc = open_accesses(store, format, number, NULL, &stmt);
  if (statement_next(store->connection, stmt, &rc)) rc = refuse_for(store, problem, stmt);
  return statement_close(stmt, rc);
}

int access_check_family(Store *store, const Pool *root) {
  return refuse_any(store, SELECT_ACCESS " WHERE family = ?1 AND field ISNULL", root->family,
                    "overlapping access: nothing may be added to or removed from the pool of");
}

int access_check_none(Store *store, const Pool *pool) {
  return refuse_any(store, SELECT_ACCESS " WHERE family = ?1", pool->family,
                    "overlapping access to");
}

int access_check_none_open(Store *store, bool only_consumed, const char *problem) {
  return refuse_any(store, SELECT_ACCESS " WHERE kind <= +?1 ORDER BY id",
                    only_consumed ? ACCESS_CONSUMED : ACCESS_MUTABLE, problem);
}

int access_open(Store *store, const Object *object, const Value *place, AccessKind kind, i64 *id) {
  static const Intent intents[] = {INTENT_MODIFY, INTENT_SHARE, INTENT_REMOVE};
  assert(store->write_depth > 0 && object->type);
  TRY(access_check(store, object, place, intents[kind]));
  TRY(store_join_transaction(object->type));
  store->may_have_accesses = store->had_accesses = true;
  /* Ids are never reused on a connection, so an ended loan cannot be mistaken for a later one. */
  *id = ++store->stores->accesses_opened;
  sqlite3_stmt *stmt;
  int rc = open_accesses(store, "INSERT INTO \"%w\".copyext_accesses VALUES(?3, ?1, ?4, ?2, ?5)",
                         object->ref, place, &stmt);
  if (rc == SQLITE_OK) {
    sqlite3_bind_int64(stmt, 3, *id);
    sqlite3_bind_int(stmt, 4, object->type->family);
    sqlite3_bind_int(stmt, 5, (int)kind);
    rc = statement_step(store->connection, stmt, NULL);
  }
  return statement_close(stmt, rc);
}

static int find_consumed(Store *store, Ref ref, const Value *place, i64 *id) {
  sqlite3_stmt *stmt;
  *id = 0;
  int rc = open_accesses(store, ACCESSES_AT("field = ?2"), ref, place, &stmt);
  while (statement_next(store->connection, stmt, &rc)) {
    if (access_kind(stmt) != ACCESS_CONSUMED) continue;
    *id = sqlite3_column_int64(stmt, COLUMN_ID);
  }
  return statement_close(stmt, rc);
}

static int access_delete(Store *store, i64 id) {
  TRY(statement_run(store->statements,
                    SQL("DELETE FROM \"%w\".copyext_accesses WHERE id = ?1", store->schema),
                    INTS(id), NULL));
  Ints left;
  TRY(statement_run(store->statements, SQL("SELECT 1 FROM \"%w\".copyext_accesses", store->schema),
                    NULL, &left));
  store->may_have_accesses = left.at[0] != 0;
  return SQLITE_OK;
}

int access_end_consumed(Store *store, Ref ref, const Value *place, bool *was_consumed) {
  i64 id = 0;
  if (store->may_have_accesses) TRY(find_consumed(store, ref, place, &id));
  *was_consumed = id != 0;
  return id ? access_delete(store, id) : SQLITE_OK;
}

int access_edge_is_consumed(Store *store, const Edge *edge, bool *consumed) {
  *consumed = false;
  if (!store->may_have_accesses) return SQLITE_OK;
  Value place = access_place(edge->field);
  /*
  ** In a dynamic value only a container's element can be consumed. Its place is its key or index.
  */
  if (edge->field->hidden) {
    if (!edge->field->keyed) return SQLITE_OK;
    place = value_integer(edge->position);
    if (edge->key.type == SQLITE_TEXT) {
      TRY(text_normalize(store->connection, &edge->key, "a key", &place));
    }
  }
  i64 id;
  int rc = find_consumed(store, edge->holder->ref, &place, &id);
  value_clear(&place);
  *consumed = id != 0;
  return rc;
}

int access_visit(Store *store, AccessVisitor *visitor, void *context) {
  if (!store->may_have_accesses) return SQLITE_OK;
  TRY(set_aside_put_back(store));
  sqlite3_stmt *stmt;
  int rc =
      statement_open(store->statements, SQL(SELECT_ACCESS " ORDER BY id", store->schema), &stmt);
  while (statement_next(store->connection, stmt, &rc)) {
    Value place;
    rc = value_view_column(stmt, COLUMN_PLACE, &place);
    if (rc != SQLITE_OK) break;
    rc = visitor(context, sqlite3_column_int64(stmt, COLUMN_ID),
                 sqlite3_column_int64(stmt, COLUMN_REF), value_is_null(&place) ? NULL : &place,
                 access_kind(stmt));
  }
  return statement_close(stmt, rc);
}

/* The object of LOAN if that is open in STORE, or else 0. */
static int read_loan(Store *store, i64 loan, Ref *ref) {
  Ints row = {{0}};
  if (store->may_have_accesses) {
    TRY(set_aside_put_back(store));
    TRY(statement_run(
        store->statements,
        SQL("SELECT ref FROM \"%w\".copyext_accesses WHERE id = ?1 AND kind <> ?2", store->schema),
        INTS(-loan, ACCESS_CONSUMED), &row));
  }
  *ref = row.at[0];
  return SQLITE_OK;
}

static int refuse_absent_loan(const Store *store, i64 loan) {
  for (Store *other = store->stores->first; other; other = other->next) {
    Ref ref;
    TRY(read_loan(other, loan, &ref));
    if (!ref) continue;
    return fail(store->connection, "loan %lld is on an object of database %s, not of %s", loan,
                other->schema, store->schema);
  }
  return fail(store->connection, "loan %lld has ended: it was returned, or its transaction is over",
              loan);
}

int access_find_loan(Store *store, i64 loan, Ref *ref) {
  *ref = 0;
  if (!access_was_loan(store, loan)) {
    return fail(store->connection, "%lld is not %s", loan, loan < 0 ? "a ref or a loan" : "a loan");
  }
  TRY(read_loan(store, loan, ref));
  return *ref ? SQLITE_OK : refuse_absent_loan(store, loan);
}

int access_return_loan(Store *store, i64 loan) {
  Ref ref;
  TRY(access_find_loan(store, loan, &ref));
  return access_delete(store, -loan);
}

int access_resolve(Store *store, const Value *value, Ref *ref) {
  i64 number;
  if (!value_whole_number(value, &number) || number >= 0) {
    return ref_from_value(store->connection, value, ref);
  }
  TRY(access_find_loan(store, number, ref));
  TRY(ARRAY_RESERVE(&store->loans_in_use));
  store->loans_in_use.at[store->loans_in_use.count++] = -number;
  return SQLITE_OK;
}

int access_prepare_commit(Store *store) {
  if (!store->may_have_accesses) return SQLITE_OK;
  /*
  ** xSync comes once for each pool that was written. If loans are set aside, an earlier call found
  ** nothing consumed, and opening an access since then would have put them back.
  */
  if (store->set_aside.count > 0) return set_aside_take(store);
  TRY(store_enter(store));
  int rc = access_check_none_open(store, true, "missing reinitialization of");
  store_leave(store);
  TRY(rc);
  return set_aside_take(store);
}

int access_begin_savepoint(Store *store, int savepoint) {
  return set_aside_begin_savepoint(store, savepoint);
}

void access_note_rollback(Store *store, int savepoint) {
  store->may_have_accesses = store->had_accesses;
  set_aside_roll_back_to(store, savepoint);
}

void access_end_transaction(Store *store) {
  store->may_have_accesses = store->had_accesses = false;
  set_aside_clear(store);
}
