#include "pool/schema/table_check.h"

#include "base/trust.h"

/*
** Conditions on a row of sqlite_schema. SQLite accepts a `type` in any case, and text that is
** stored as a BLOB, so these do too. SQLite itself begins an ordinary table's SQL with exactly
** "CREATE TABLE ", so any other start counts as not ordinary.
*/
#define SCHEMA_TYPE "lower(CAST(type AS TEXT))"
#define IS_TABLE_OR_VIEW SCHEMA_TYPE " IN ('table', 'view')"
#define IS_NOT_ORDINARY "substr(CAST(sql AS TEXT), 1, 13) IS NOT 'CREATE TABLE '"
#define IS_VIRTUAL_TABLE "(" SCHEMA_TYPE " = 'table' AND " IS_NOT_ORDINARY ")"

int catalog_has_plain_table(Connection *connection, const char *schema, const char *name,
                            bool *exists) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT " IS_VIRTUAL_TABLE " FROM \"%w\".sqlite_schema"
                             " WHERE CAST(name AS TEXT) = %Q COLLATE NOCASE AND " IS_TABLE_OR_VIEW,
                             schema, name);
  *exists = statement_next(connection, stmt, &rc);
  if (*exists && sqlite3_column_int(stmt, 0)) {
    rc = fail(connection, "%s is a virtual table, where an ordinary table or a view must be", name);
  }
  sqlite3_finalize(stmt);
  return rc;
}

static bool is_hook_table(const Catalog *catalog, const char *name) {
  for (int i = 0; i < catalog->count; i++) {
    for (Option hook = OPTION_ON_COPY; hook <= OPTION_LAST_HOOK; hook++) {
      if (sqlite3_stricmp(pool_option(catalog->at[i], hook), name) == 0) return true;
    }
  }
  return false;
}

/* Whether NAME is a built-in table that our SQL reads. The feed may have a builtin_suffix(). */
static bool is_used_builtin(const char *name) {
  return sqlite3_strlike("copyext\\_feed%", name, '\\') == 0 ||
         sqlite3_stricmp(name, "json_each") == 0;
}

/* ROW has the name and SQL of a table or view, and whether it is not an ordinary table. */
static int examine_table(const Catalog *catalog, const char *schema, sqlite3_stmt *row) {
  Connection *connection = catalog->connection;
  Value name, sql;
  TRY(value_view_column(row, 0, &name));
  TRY(value_view_column(row, 1, &sql));
  if (name.type != SQLITE_TEXT || sql.type != SQLITE_TEXT) return SQLITE_OK;
  bool is_storage = catalog_is_storage(catalog, name.bytes);
  if (sqlite3_column_int(row, 2)) {
    if (!is_storage && !is_used_builtin(name.bytes)) return SQLITE_OK;
    return fail_with(connection, SQLITE_CORRUPT_VTAB, "%s %s", name.bytes,
                     is_storage ? "is not an ordinary table" : "hides the built-in table");
  }
  if (!is_storage && !is_hook_table(catalog, name.bytes)) return SQLITE_OK;
  int rc = trust_check_table(connection, schema, sql.bytes);
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "%s", name.bytes);
  return rc;
}

/* NAMES is a SQL condition that picks the tables to examine. */
static int examine_tables(const Catalog *catalog, const char *schema, const char *names) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(catalog->connection, &stmt,
                             "SELECT CAST(name AS TEXT), CAST(sql AS TEXT), " IS_NOT_ORDINARY
                             " FROM \"%w\".sqlite_schema WHERE %s AND " IS_TABLE_OR_VIEW,
                             schema, names);
  while (statement_next(catalog->connection, stmt, &rc))
    rc = examine_table(catalog, schema, stmt);
  sqlite3_finalize(stmt);
  return rc;
}

int table_check_catalog(const Catalog *catalog, const char *schema) {
  return examine_tables(catalog, schema,
                        "CAST(name AS TEXT) COLLATE NOCASE BETWEEN 'copyext_' AND 'copyext`'");
}

int table_check_all(const Catalog *catalog, const char *schema) {
  return examine_tables(catalog, schema, "1");
}
