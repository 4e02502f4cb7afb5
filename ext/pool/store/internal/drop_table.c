#include "pool/store/internal/drop_table.h"

#include "base/name.h"
#include "base/rollback_guard.h"

/* ROW names an index, trigger or table that dropping TABLE would harm. */
static int refuse_dependent(Connection *connection, sqlite3_stmt *row, const char *table) {
  return fail(connection, "%s depends on %s, which must be made anew; drop it first",
              sqlite3_column_text(row, 0), table);
}

/*
** Whether CHILD has a foreign key to PARENT with an ON DELETE action. It uses the PRAGMA and not
** the table pragma_foreign_key_list, which sqlite3_deserialize can break.
*/
static int has_delete_action_for(Connection *connection, const char *schema, const char *child,
                                 const char *parent, bool *has_action) {
  enum { KEY_PARENT = 2, KEY_ON_DELETE = 6 };
  static const char *const actions[] = {"CASCADE", "SET NULL", "SET DEFAULT", NULL};
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(connection, &stmt, "PRAGMA \"%w\".foreign_key_list(%Q)", schema, child);
  while (!*has_action && statement_next(connection, stmt, &rc)) {
    Value table, action;
    rc = value_view_column(stmt, KEY_PARENT, &table);
    if (rc == SQLITE_OK) rc = value_view_column(stmt, KEY_ON_DELETE, &action);
    *has_action = rc == SQLITE_OK && sqlite3_stricmp(table.bytes, parent) == 0 &&
                  name_index(actions, action.bytes, action.size) >= 0;
  }
  sqlite3_finalize(stmt);
  return rc;
}

/* Dropping a table takes its indexes and triggers with it, and fires ON DELETE actions. */
static int refuse_stored_dependents(Connection *connection, const char *schema, const char *table) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      connection, &stmt,
      "SELECT type || ' ' || name, iif(type = 'table', name, NULL) FROM \"%w\".sqlite_schema WHERE"
      " type IN ('index', 'trigger') AND tbl_name = %Q COLLATE NOCASE AND sql NOTNULL"
      "   AND name NOT GLOB 'copyext_index_*' AND (type = 'index' OR %Q <> 'temp')"
      " OR type = 'table' AND rootpage > 0",
      schema, table, schema);
  while (statement_next(connection, stmt, &rc)) {
    Value child;
    rc = value_view_column(stmt, 1, &child);
    bool depends = child.type == SQLITE_NULL;
    if (child.type == SQLITE_TEXT) {
      rc = has_delete_action_for(connection, schema, child.bytes, table, &depends);
    }
    if (depends) rc = refuse_dependent(connection, stmt, table);
  }
  sqlite3_finalize(stmt);
  return rc;
}

/* The names of the TEMP triggers on a table called TABLE, in any schema, as rows for VALUES. */
static int list_temp_triggers(Connection *connection, const char *table, Arena *arena,
                              const char **rows) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT name FROM temp.sqlite_schema"
                             " WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE",
                             table);
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "(NULL)"); /* VALUES needs a row */
  while (statement_next(connection, stmt, &rc)) {
    Value name;
    rc = value_view_column(stmt, 0, &name);
    if (name.type == SQLITE_TEXT) sqlite3_str_appendf(text, ", (%Q)", name.bytes);
  }
  sqlite3_finalize(stmt);
  *rows = arena_own(arena, sqlite3_str_finish(text));
  return rc == SQLITE_OK ? arena_status(arena) : rc;
}

/*
** temp.sqlite_schema does not say which schema a trigger's table is in, so TEMP triggers are looked
** for again after the DROP. If one has gone, the failure undoes the alteration and brings it back.
*/
int drop_shadow_table(const Pool *pool, Shadow shadow, Arena *arena) {
  Connection *connection = pool_connection(pool);
  const char *table = arena_format(arena, "%s_%s", pool->name, shadow_suffix(shadow)), *triggers;
  TRY(arena_status(arena));
  TRY(refuse_stored_dependents(connection, pool->schema, table));
  TRY(list_temp_triggers(connection, table, arena, &triggers));
  TRY(rollback_guard_execute(connection, "DROP TABLE %s", pool->shadow[shadow]));
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT 'trigger ' || column1 FROM (VALUES %s) WHERE column1 NOTNULL"
                             " AND column1 NOT IN"
                             " (SELECT name FROM temp.sqlite_schema WHERE type = 'trigger')",
                             triggers);
  if (statement_next(connection, stmt, &rc)) rc = refuse_dependent(connection, stmt, table);
  sqlite3_finalize(stmt);
  return rc;
}
