#include "pool/store/check/values.h"

#include "base/text.h"
#include "pool/store/find.h"

static int check_dynamic_value(void *context, Ref ref) {
  Checker *checker = context;
  const Pool *pool = checker->pool;
  Record record;
  int rc = record_init(&record, pool);
  for (int i = 0; i < pool->field_count && rc == SQLITE_OK; i++)
    rc = object_peek_cell(ref, pool->fields[i], &record.cells[i]);
  const char *fault =
      rc == SQLITE_OK ? checker->find_value_fault(checker->store->catalog, &record) : NULL;
  record_clear(&record);
  return fault ? check_report(checker, "value %lld %s", ref, fault) : rc;
}

/* ROW has a ref, a key as it is looked up, and that key as it was spelled. */
static int check_key(Checker *checker, sqlite3_stmt *row) {
  Value key, spelling, normal = {0};
  TRY(value_view_column(row, 1, &key));
  TRY(value_view_column(row, 2, &spelling));
  if (spelling.type == SQLITE_TEXT && text_is_utf8(spelling.bytes, spelling.size)) {
    TRY(text_normalize(checker->store->connection, &spelling, "a key", &normal));
  }
  bool is_findable = normal.type == SQLITE_TEXT && value_identical(&normal, &key);
  value_clear(&normal);
  if (is_findable) return SQLITE_OK;
  return check_report(checker, "value %lld has a key or a name that no lookup would find",
                      sqlite3_column_int64(row, 0));
}

int check_dynamic(Checker *checker, const Pool *pool) {
  if (!pool->dynamic) return SQLITE_OK;
  Connection *connection = checker->store->connection;
  TRY(objects_visit_refs(pool, check_dynamic_value, checker));
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT holder, key, coalesce(spelling, key) AS spelled FROM %s"
                             " WHERE spelled NOTNULL UNION ALL SELECT ref, name, name FROM %s",
                             pool->shadow[SHADOW_ITEMS], pool->shadow[SHADOW_NAMES]);
  while (statement_next(connection, stmt, &rc))
    rc = check_key(checker, stmt);
  sqlite3_finalize(stmt);
  TRY(rc);
  return check_report_rows(checker, "namespace %s is %s, which is not a ref of this pool",
                           "SELECT quote(name), quote(ref) FROM %s"
                           " WHERE typeof(ref) <> 'integer' OR ref >> %d & %d <> %d",
                           pool->shadow[SHADOW_NAMES], REF_GENERATION_BITS, REF_LAST_FAMILY,
                           pool->family);
}
