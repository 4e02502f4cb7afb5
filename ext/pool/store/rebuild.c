/*
** The rows go to a scratch table and back, into a table made as for a new pool. Renaming a table
** would save one pass, but SQLite would then rewrite the views that read it, and fail for any
** broken one.
*/
#include "pool/store/rebuild.h"

#include "base/memory.h"
#include "base/name.h"
#include "base/rollback_guard.h"
#include "pool/store/internal/shadow.h"

#define SCRATCH_TABLE "\"%w\".copyext_scratch"

int rebuild_check_possible(Connection *connection, const char *schema) {
  TRY(statement_execute(connection, "CREATE TABLE " SCRATCH_TABLE "(unused)", schema));
  return rollback_guard_execute(connection, "DROP TABLE " SCRATCH_TABLE, schema);
}

/* ROW names something that TABLE cannot be dropped without harming. */
static int refuse_dependent(Connection *connection, sqlite3_stmt *row, const char *table) {
  return fail(connection, "%s depends on %s, which must be made anew; drop it first",
              sqlite3_column_text(row, 0), table);
}

/* Not pragma_foreign_key_list: that is a built-in table, which a deserialize can break. */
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
** Drops a shadow table, unless something of the user's would go with it. temp.sqlite_schema does
** not say which schema a trigger's table is in, so TEMP triggers are looked for again after the
** DROP. If one has gone, the failure undoes the alteration and so brings it back.
*/
static int drop_shadow_table(const Pool *pool, Shadow shadow, Arena *arena) {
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

/* The columns of POOL's rows table, but for that of OMITTED. */
static const char *list_columns(Arena *arena, const Pool *pool, const Field *omitted) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, pool->parent ? "ref" : "ref, \"$type\", \"$held\"");
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (!field->list && field != omitted) sqlite3_str_appendf(text, ", %s", field->column);
  }
  return arena_own(arena, sqlite3_str_finish(text));
}

static int refill_rows(Connection *connection, const Pool *pool, const char *columns) {
  i64 changes = sqlite3_total_changes64(connection->db);
  int rc = statement_execute(connection, "INSERT INTO %s(%s) SELECT * FROM " SCRATCH_TABLE,
                             pool->shadow[SHADOW_ROWS], columns, pool->schema);
  if ((rc & 0xff) == SQLITE_CONSTRAINT) {
    error_prefix(connection, rc, "the objects of %s do not fit", pool->name);
  }
  TRY(shadow_reword_error(connection, rc));
  /* A function that wrote meanwhile found only some of the objects, and may have miscounted. */
  changes += sqlite3_changes64(connection->db);
  if (changes == sqlite3_total_changes64(connection->db)) return SQLITE_OK;
  return fail(connection, "a DEFAULT or CHECK that writes cannot be run for existing objects; ADD "
                          "the field without it, fill it with UPDATE, then MODIFY it");
}

static int rebuild_rows(const Rebuild *rebuild, Arena *arena) {
  Connection *connection = pool_connection(rebuild->before);
  const Pool *before = rebuild->before, *after = rebuild->after;
  const char *rows = before->shadow[SHADOW_ROWS];
  const char *old_columns = list_columns(arena, before, rebuild->dropped);
  const char *new_columns = list_columns(arena, after, rebuild->added);
  TRY(arena_status(arena));
  TRY(statement_execute(connection, "CREATE TABLE " SCRATCH_TABLE "(%s)", before->schema,
                        old_columns));
  TRY(statement_execute(connection, "INSERT INTO " SCRATCH_TABLE " SELECT %s FROM %s",
                        before->schema, old_columns, rows));
  TRY(drop_shadow_table(before, SHADOW_ROWS, arena));
  TRY(shadow_create_table(after, SHADOW_ROWS));
  TRY(refill_rows(connection, after, new_columns));
  return rollback_guard_execute(connection, "DROP TABLE " SCRATCH_TABLE, before->schema);
}

static int drop_list(Connection *connection, const Field *field, Arena *arena) {
  const Pool *pool = field->owner;
  const char *items = pool->shadow[SHADOW_ITEMS];
  if (pool->own_lists == 1) return drop_shadow_table(pool, SHADOW_ITEMS, arena);
  TRY(statement_execute(connection, "DELETE FROM %s WHERE field = %d", items, field->list_number));
  /* A list at a time, so that each moves to a number that is free. */
  for (int number = field->list_number + 1; number < pool->own_lists; number++) {
    TRY(statement_execute(connection, "UPDATE %s SET field = %d WHERE field = %d", items,
                          number - 1, number));
  }
  return SQLITE_OK;
}

static int rebuild_tables(const Rebuild *rebuild, Arena *arena) {
  const Pool *before = rebuild->before, *after = rebuild->after;
  if (after->own_lists < before->own_lists) {
    TRY(drop_list(pool_connection(rebuild->before), rebuild->dropped, arena));
  } else if (after->own_lists > 0 && before->own_lists == 0) {
    TRY(shadow_create_table(after, SHADOW_ITEMS));
  }
  bool same;
  TRY(shadow_same_rows_table(before, after, &same));
  return same ? SQLITE_OK : rebuild_rows(rebuild, arena);
}

int rebuild_storage(const Rebuild *rebuild) {
  Arena arena = {0};
  int rc = rebuild_tables(rebuild, &arena);
  arena_clear(&arena);
  return rc;
}
