#include "pool/alter/redeclare.h"

#include "base/memory.h"
#include "base/rollback_guard.h"
#include "base/sqlite_message.h"
#include "base/token.h"
#include "pool/store/pools.h"

/* Sets TABLE's `head` and `declaration` from SQL, if that creates a pool of the right module. */
static int split_statement(Arena *arena, const char *sql, Redeclared *table) {
  Token name = token_after(token_after(token_after(token_first(sql))));
  Token using = token_after(name), module = token_after(using), open = token_after(module);
  const char *module_name = token_unquote(module, arena);
  TRY(arena_status(arena));
  if (!token_is(using, "USING") || sqlite3_stricmp(module_name, pool_module(table->before)) != 0) {
    return SQLITE_OK;
  }
  Token close = open;
  for (int depth = token_is(open, "("); depth > 0 && close.kind != TOKEN_END;) {
    close = token_after(close);
    depth += token_is(close, "(") - token_is(close, ")");
  }
  const char *start = token_is(open, "(") ? token_end(open) : close.text;
  table->head = arena_format(arena, "%.*s", (int)(open.text - name.text), name.text);
  table->declaration = arena_format(arena, "%.*s", (int)(close.text - start), start);
  return arena_status(arena);
}

static int read_statement(Redeclaration *plan, Redeclared *table) {
  Connection *connection = plan->catalog->connection;
  const Pool *pool = table->before;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT sql FROM \"%w\".sqlite_schema"
                             " WHERE type = 'table' AND name = %Q COLLATE NOCASE",
                             pool->schema, pool->name);
  Value sql = {0};
  if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, &sql);
  if (sql.type == SQLITE_TEXT) rc = split_statement(&plan->arena, sql.bytes, table);
  sqlite3_finalize(stmt);
  if (rc != SQLITE_OK || table->head) return rc;
  return fail_with(connection, SQLITE_CORRUPT_VTAB,
                   "copyext_pools lists %s, but no pool's table has that name", pool->name);
}

static int derive_redeclared(const Redeclaration *plan, Redeclared *table) {
  Connection *connection = plan->catalog->connection;
  const Pool *before = table->before, *parent = before->parent;
  for (const Redeclared *earlier = plan->at; earlier < table; earlier++) {
    if (earlier->before == before->parent) parent = earlier->after;
  }
  TRY(pool_parse(connection, before->schema, before->name, pool_module(before), table->declaration,
                 &table->after));
  table->after->id = before->id;
  table->after->statements = before->statements;
  return pool_derive(connection, table->after, parent);
}

static bool names_renamed_field(const Redeclaration *plan, const Pool *pool) {
  const FieldList *inverses = &plan->catalog->inverses;
  for (int i = 0; i < inverses->count && plan->change.kind == CHANGE_RENAME_FIELD; i++) {
    const Field *inverse = inverses->at[i];
    if (inverse->owner == pool && inverse->inverse_of == plan->change.field) return true;
  }
  return false;
}

static int plan_table(Redeclaration *plan, const Pool *pool, const char *request) {
  TRY(ARRAY_RESERVE(plan));
  Redeclared *table = &plan->at[plan->count++];
  *table = (Redeclared){pool};
  TRY(read_statement(plan, table));
  if (table == plan->at) {
    TRY(change_apply(pool, table->declaration, request, &plan->change));
    table->declaration = plan->change.declaration;
    table->is_changed = true;
  }
  if (names_renamed_field(plan, pool)) {
    TRY(change_rename_inverses(&plan->change, pool, &plan->arena, &table->declaration));
    table->is_changed = true;
  }
  if (!pool_is_a(pool, plan->at->before)) return SQLITE_OK;
  int rc = derive_redeclared(plan, table);
  if (rc == SQLITE_ERROR) {
    error_prefix(plan->catalog->connection, rc, "%s %s", table == plan->at ? "pool" : "subtype",
                 pool->name);
  }
  return rc;
}

int redeclaration_plan(Redeclaration *plan, Catalog *catalog, const Pool *pool,
                       const char *request) {
  *plan = (Redeclaration){catalog_retain(catalog)};
  for (int i = pool->index; i < catalog->count; i++) {
    if (pool_is_a(catalog->at[i], pool)) TRY(plan_table(plan, catalog->at[i], request));
  }
  plan->reshaped = plan->count;
  for (int i = 0; i < catalog->count; i++) {
    const Pool *other = catalog->at[i];
    if (pool_is_a(other, pool) || !names_renamed_field(plan, other)) continue;
    TRY(plan_table(plan, other, request));
  }
  const Field *before = plan->change.field, *after = redeclaration_field(plan);
  if (!before || !after || before->list == after->list) return SQLITE_OK;
  return fail(catalog->connection,
              "%s cannot %s a list; ADD another field, fill it with UPDATE, and DROP this one",
              before->label, before->list ? "cease to be" : "become");
}

void redeclaration_clear(Redeclaration *plan) {
  for (int i = 0; i < plan->count; i++)
    pool_free(plan->at[i].after);
  sqlite3_free(plan->at);
  sqlite3_free(plan->change.declaration);
  sqlite3_free(plan->change.new_name);
  arena_clear(&plan->arena);
  catalog_release(plan->catalog);
}

const Field *redeclaration_field(const Redeclaration *plan) {
  assert(plan->count > 0 && plan->at->after);
  const Pool *pool = plan->at->after;
  switch (plan->change.kind) {
  case CHANGE_ADD_FIELD: return pool->fields[pool->field_count - 1];
  case CHANGE_RENAME_FIELD:
  case CHANGE_MODIFY_FIELD: return pool->fields[plan->change.field->index];
  default: return NULL;
  }
}

static int drop_each_table(const Redeclaration *plan, int first, int end,
                           int (*execute)(Connection *, const char *, ...)) {
  for (int i = end - 1; i >= first; i--) {
    const Pool *pool = plan->at[i].before;
    TRY(execute(plan->catalog->connection, "DROP TABLE \"%w\".\"%w\"", pool->schema, pool->name));
  }
  return SQLITE_OK;
}

static int create_placeholder(Connection *connection, const Pool *pool) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (int i = 0; i < pool->field_count; i++)
    sqlite3_str_appendf(text, ", %s", pool->fields[i]->column);
  char *columns;
  TRY(memory_finish_text(text, &columns));
  return statement_execute(connection, "CREATE TABLE \"%w\".\"%w\"(ref%z)", pool->schema,
                           pool->name, columns);
}

/*
** To find the users of a dropped field, its column is renamed to this, which is then searched for.
** SQLite's own DROP COLUMN would overlook quoted names, and the columns of INSERT and SET.
*/
#define DROPPED_COLUMN "\"$dropped\""

static int refuse_users_of_dropped(Connection *connection, const Field *field) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT type || ' ' || name FROM (SELECT type AS type, name AS name, "
                             "sql AS sql FROM \"%w\".sqlite_schema"
                             " UNION ALL SELECT type, name, sql FROM temp.sqlite_schema)"
                             " WHERE type <> 'table' AND instr(sql, %Q)",
                             field->owner->schema, DROPPED_COLUMN);
  if (statement_next(connection, stmt, &rc)) {
    rc = fail(connection, "%s uses %s; drop or change it first", sqlite3_column_text(stmt, 0),
              field->label);
  }
  sqlite3_finalize(stmt);
  return rc;
}

static int rename_placeholder_column(const Redeclaration *plan, const Pool *pool) {
  Connection *connection = plan->catalog->connection;
  const Field *before = plan->change.field, *after = redeclaration_field(plan);
  Token name = token_first(after ? after->span.text : DROPPED_COLUMN);
  int rc = statement_execute(connection, "ALTER TABLE \"%w\".\"%w\" RENAME COLUMN %s TO %.*s",
                             pool->schema, pool->name, before->column, name.size, name.text);
  if (!after) sqlite_message_reword_rename_as_drop(connection, rc, before->label);
  return rc;
}

/*
** Creates a placeholder under each pool's name: an empty ordinary table with the same columns.
** When SQLite renames the column there, it renames the field in every view and trigger, and
** refuses if that would break one.
*/
static int rename_in_views_and_triggers(const Redeclaration *plan) {
  Connection *connection = plan->catalog->connection;
  for (int i = 0; i < plan->reshaped; i++)
    TRY(create_placeholder(connection, plan->at[i].before));
  for (int i = 0; i < plan->reshaped; i++)
    TRY(rename_placeholder_column(plan, plan->at[i].before));
  if (plan->change.kind == CHANGE_DROP_FIELD) {
    TRY(refuse_users_of_dropped(connection, plan->change.field));
  }
  return drop_each_table(plan, 0, plan->reshaped, rollback_guard_execute);
}

int redeclaration_drop_tables(const Redeclaration *plan) {
  ChangeKind kind = plan->change.kind;
  TRY(drop_each_table(plan, 0, plan->reshaped, statement_execute));
  if (kind == CHANGE_DROP_FIELD || kind == CHANGE_RENAME_FIELD)
    TRY(rename_in_views_and_triggers(plan));
  /* The others go last, since SQLite renames no column while a view is broken. */
  TRY(drop_each_table(plan, plan->reshaped, plan->count, statement_execute));
  for (int i = 0; i < plan->count; i++) {
    const Redeclared *table = &plan->at[i];
    if (table->is_changed) TRY(pools_set_declaration(table->before, table->declaration));
  }
  return SQLITE_OK;
}

int redeclaration_create_tables(const Redeclaration *plan) {
  for (int i = 0; i < plan->count; i++) {
    const Redeclared *table = &plan->at[i];
    TRY(statement_execute(plan->catalog->connection, "CREATE VIRTUAL TABLE \"%w\".%s(%s)",
                          table->before->schema, table->head, table->declaration));
  }
  return SQLITE_OK;
}
