#include "pool/store/check/schema.h"

#include "pool/store/internal/layout.h"

int check_declared(Checker *checker, const Pool *pool) {
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++)
    TRY(check_report_error(checker, layout_check_shadow(pool, shadow)));
  return check_report_rows(checker, "copyext_pools has it, but there is no such virtual table",
                           "SELECT 1 WHERE NOT EXISTS(SELECT 1 FROM \"%w\".sqlite_schema"
                           " WHERE type = 'table' AND rootpage = 0 AND name = %Q COLLATE NOCASE)",
                           pool->schema, pool->name);
}

/* Reports each pool that has a virtual table and no row in the catalog. */
static int check_unlisted(Checker *checker) {
  Connection *connection = checker->store->connection;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT name, sql FROM \"%w\".sqlite_schema"
                             " WHERE type = 'table' AND rootpage = 0",
                             checker->store->schema);
  while (statement_next(connection, stmt, &rc)) {
    Value name, sql = {0};
    rc = value_view_column(stmt, 0, &name);
    if (rc == SQLITE_OK) rc = value_view_column(stmt, 1, &sql);
    if (sql.type != SQLITE_TEXT || name.type != SQLITE_TEXT) continue;
    if (!layout_declares_pool(sql.bytes) || catalog_find(checker->store->catalog, name.bytes))
      continue;
    rc = check_report(checker, "pool %s is missing from copyext_pools", name.bytes);
  }
  sqlite3_finalize(stmt);
  return rc;
}

int check_catalog_tables(Checker *checker) {
  const char *schema = checker->store->schema;
  checker->subject = schema;
  if (!checker->store->catalog->installed) {
    TRY(check_report_rows(
        checker, "the catalog has lost copyext_format, so no pool can be read",
        "SELECT 1 FROM \"%w\".sqlite_schema WHERE type = 'table'"
        " AND name IN ('copyext_pools', 'copyext_families', 'copyext_accesses') LIMIT 1",
        schema));
    return check_unlisted(checker);
  }
  TRY(check_unlisted(checker));
  for (int table = 0; table < LAYOUT_CATALOG_TABLES; table++)
    TRY(check_report_error(checker,
                           layout_check_catalog(checker->store->connection, schema, table)));
  return check_report_rows(checker, "an access is open on %s, which is of no pool",
                           "SELECT quote(ref) FROM \"%w\".copyext_accesses"
                           " WHERE family NOT IN (SELECT family FROM \"%w\".copyext_pools)",
                           schema, schema);
}
