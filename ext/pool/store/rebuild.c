/*
** The rows go to a scratch table and back, into a table made as for a new pool. Renaming a table
** would save one pass, but SQLite would then rewrite the views that read it, and would fail if any
** view is broken.
*/
#include "pool/store/rebuild.h"

#include "base/rollback_guard.h"
#include "pool/store/internal/drop_table.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/shadow.h"

#define SCRATCH_TABLE "\"%w\".copyext_scratch"

int rebuild_check_possible(Connection *connection, const char *schema) {
  TRY(statement_execute(connection, "CREATE TABLE " SCRATCH_TABLE "(unused)", schema));
  return rollback_guard_execute(connection, "DROP TABLE " SCRATCH_TABLE, schema);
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
  /* A function that wrote during the INSERT saw only some objects, so counts may be wrong. */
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
  /* Renumber the later lists one at a time, so that each moves to a number that is free. */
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
  if (before->has_deques && !after->has_deques) TRY(items_drop_offsets(after));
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
