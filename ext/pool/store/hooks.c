#include "pool/store/hooks.h"

#include "base/memory.h"
#include "base/sqlite_message.h"
#include "base/trust.h"
#include "pool/schema/table_check.h"

#define FORMER_PREFIX "$old_"

/* What fills a column: nothing, or a member of the HookRow. */
typedef enum HookSource {
  SOURCE_NULL,
  SOURCE_REF,
  SOURCE_ORIGINAL,
  SOURCE_CHANGE,
  SOURCE_REPLAY,
  SOURCE_FIELD,
  SOURCE_FORMER
} HookSource;

typedef struct HookColumn {
  HookSource source;
  const Field *field; /* for SOURCE_FIELD and SOURCE_FORMER */
} HookColumn;

/* The columns of a hook's table or view, and what fills them for objects of one type. */
typedef struct HookTarget {
  struct HookTarget *next;
  const Pool *type;  /* of the objects */
  const Pool *level; /* `type` or an ancestor: the pool that declares the hook */
  Option hook;
  const char *columns; /* the quoted names of the columns to fill, or NULL if there are none */
  HookColumn *at;      /* one for each of `columns` */
  int count, capacity;
  FieldUse *uses; /* by Field.index */
} HookTarget;

static void hook_target_clear(HookTarget *target) {
  sqlite3_free((char *)target->columns);
  sqlite3_free(target->at);
  sqlite3_free(target->uses);
}

static void hook_target_free(HookTarget *target) {
  hook_target_clear(target);
  sqlite3_free(target);
}

void hooks_forget_targets(Store *store) {
  while (store->hook_targets) {
    HookTarget *target = store->hook_targets;
    store->hook_targets = target->next;
    hook_target_free(target);
  }
}

static int hook_column_source(const HookTarget *target, const Value *name, HookColumn *column) {
  static const struct {
    const char *name;
    HookSource source;
    Option hook; /* the only one that has it, or OPTION_COUNT for all */
  } fixed[] = {{"ref", SOURCE_REF, OPTION_COUNT},
               {"original", SOURCE_ORIGINAL, OPTION_AFTER_COPY},
               {"$change", SOURCE_CHANGE, OPTION_ON_CHANGE},
               {"$replay", SOURCE_REPLAY, OPTION_ON_CHANGE}};
  *column = (HookColumn){SOURCE_NULL};
  for (int i = 0; i < COUNT_OF(fixed); i++) {
    if (fixed[i].hook != OPTION_COUNT && fixed[i].hook != target->hook) continue;
    if (sqlite3_stricmp(name->bytes, fixed[i].name) != 0) continue;
    column->source = fixed[i].source;
    return SQLITE_OK;
  }
  bool is_former = target->hook == OPTION_ON_CHANGE &&
                   sqlite3_strnicmp(name->bytes, FORMER_PREFIX, (int)strlen(FORMER_PREFIX)) == 0;
  Value field_name = is_former ? value_text(name->bytes + strlen(FORMER_PREFIX)) : *name;
  const Field *field;
  TRY(pool_find_field(target->type, &field_name, &field));
  if (!field || field->hidden) return SQLITE_OK;
  *column = (HookColumn){is_former ? SOURCE_FORMER : SOURCE_FIELD, field};
  target->uses[field->index] |= is_former ? USE_FORMER : USE_VALUE;
  return SQLITE_OK;
}

/*
** Adds the column NAME if something fills it. One that nothing fills is left out, unless it has no
** DEFAULT and is the first to be added. It then gets a NULL, so that the INSERT has a column to
** name.
*/
static int hook_target_add_column(HookTarget *target, const Value *name, bool has_default) {
  HookColumn column;
  TRY(hook_column_source(target, name, &column));
  if (column.source == SOURCE_NULL && (has_default || target->count > 0)) return SQLITE_OK;
  TRY(ARRAY_RESERVE(target));
  target->at[target->count++] = column;
  target->columns =
      sqlite3_mprintf("%z%s\"%w\"", target->columns, target->columns ? ", " : "", name->bytes);
  return target->columns ? SQLITE_OK : SQLITE_NOMEM;
}

static int hook_target_describe(const Catalog *catalog, HookTarget *target) {
  Connection *connection = catalog->connection;
  const char *schema = target->level->schema, *table = pool_option(target->level, target->hook);
  bool exists;
  TRY(catalog_has_plain_table(connection, schema, table, &exists));
  if (!exists) return fail(connection, "%s has no table or view of that name", schema);
  if (catalog_is_storage(catalog, table)) return fail(connection, "that table is copyext's own");
  target->uses = memory_zeroed(target->type->field_count, sizeof *target->uses);
  if (!target->uses) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "PRAGMA \"%w\".table_info(%Q)", schema, table);
  while (statement_next(connection, stmt, &rc)) {
    Value name;
    rc = value_view_column(stmt, 1, &name);
    if (name.type == SQLITE_TEXT) {
      rc = hook_target_add_column(target, &name, sqlite3_column_type(stmt, 4) != SQLITE_NULL);
    }
  }
  sqlite3_finalize(stmt);
  return rc;
}

static int hook_target(Store *store, const Pool *type, const Pool *level, Option hook,
                       const HookTarget **found) {
  if (store->hook_targets_load != store->catalog_loads) hooks_forget_targets(store);
  store->hook_targets_load = store->catalog_loads;
  for (*found = store->hook_targets; *found; *found = (*found)->next) {
    if ((*found)->type == type && (*found)->level == level && (*found)->hook == hook)
      return SQLITE_OK;
  }
  HookTarget *target = memory_zeroed(1, sizeof *target);
  if (!target) return SQLITE_NOMEM;
  *target = (HookTarget){store->hook_targets, type, level, hook};
  int rc = hook_target_describe(store->catalog, target);
  if (rc == SQLITE_OK) {
    *found = store->hook_targets = target;
  } else {
    hook_target_free(target);
  }
  return rc;
}

int hooks_use_of_field(Store *store, const Pool *type, const Field *field, FieldUse *use) {
  *use = 0;
  for (const Pool *level = type; level; level = level->parent) {
    if (!pool_option(level, OPTION_ON_CHANGE)) continue;
    const HookTarget *target;
    int rc = hook_target(store, type, level, OPTION_ON_CHANGE, &target);
    if (rc != SQLITE_OK) {
      error_prefix(store->connection, rc, "on_change hook %s, for %s",
                   pool_option(level, OPTION_ON_CHANGE), type->name);
      return rc;
    }
    *use |= target->uses[field->index];
  }
  return SQLITE_OK;
}

/* As hooks_use_of_field for one hook, with no cache: FIELD may be of an older catalog. */
static int hook_use_of_field(Store *store, const Pool *level, Option hook, const Field *field,
                             FieldUse *use) {
  HookTarget target = {.type = field->owner, .level = level, .hook = hook};
  int rc = hook_target_describe(store->catalog, &target);
  *use = rc == SQLITE_OK ? target.uses[field->index] : 0;
  hook_target_clear(&target);
  return rc;
}

int hook_check_renamed(Store *store, const Pool *level, Option hook, const Field *before,
                       const Field *after) {
  bool exists;
  FieldUse old_use, new_use;
  TRY(catalog_has_plain_table(store->connection, level->schema, pool_option(level, hook), &exists));
  if (!exists) return SQLITE_OK;
  TRY(hook_use_of_field(store, level, hook, before, &old_use));
  TRY(hook_use_of_field(store, level, hook, after, &new_use));
  FieldUse lost = old_use & ~new_use;
  if (!lost) return SQLITE_OK;
  const char *prefix = lost & USE_VALUE ? "" : FORMER_PREFIX;
  return fail(store->connection,
              "%s hook %s gets %s in its column %s%s; give it a column %s%s first",
              option_name(hook), pool_option(level, hook), before->label, prefix, before->name,
              prefix, after->name);
}

/*
** The nullif() changes no value. It is there because a statement that calls a function gets a
** statement journal, which makes SQLite add any other database that the hook writes, such as temp,
** to the journal of the enclosing call. A failed call then undoes those writes too.
*/
static void write_hook_insert(sqlite3_str *sql, const void *owner, const char *shape) {
  const HookTarget *target = owner;
  sqlite3_str_appendf(sql, "INSERT INTO \"%w\".\"%w\"", target->level->schema,
                      pool_option(target->level, target->hook));
  if (target->count == 0) {
    sqlite3_str_appendall(sql, " DEFAULT VALUES RETURNING nullif(1, 1)");
    return;
  }
  sqlite3_str_appendf(sql, "(%s) VALUES(nullif(?, NULL)", target->columns);
  for (int i = 1; i < target->count; i++)
    sqlite3_str_appendall(sql, ", ?");
  sqlite3_str_appendall(sql, ")");
}

/* If SQLite refused to compile the hook for a reason that has a remedy, adds the remedy. */
static int explain_refusal(Connection *connection, int rc) {
  if (sqlite_message_says(connection, rc, FAILURE_VIEW_NOT_WRITABLE)) {
    return fail(connection, "the view has no INSTEAD OF INSERT trigger");
  }
  if (!sqlite_message_says(connection, rc, FAILURE_UNSAFE_USE)) return rc;
  return fail(connection, "%s; %s", connection->error,
              trust_schema_is_trusted(connection)
                  ? "no stored trigger or view may use what is DIRECTONLY, though a TEMP one may"
                  : "a stored trigger may call a writing function only after PRAGMA "
                    "trusted_schema = ON, which is for files that you trust; a TEMP trigger "
                    "always may");
}

static int hook_bind_field(sqlite3_stmt *stmt, int parameter, const Record *record,
                           const Field *field) {
  if (!field->list) return value_bind(stmt, parameter, &record->cells[field->index].value);
  Value list;
  TRY(record_get(record, field, &list));
  return sqlite3_bind_text(stmt, parameter, list.bytes, list.size, sqlite3_free);
}

static int hook_bind(sqlite3_stmt *stmt, int parameter, HookColumn column, const HookRow *row) {
  const Record *former = row->former;
  switch (column.source) {
  case SOURCE_REF: return sqlite3_bind_int64(stmt, parameter, row->ref);
  case SOURCE_ORIGINAL: return sqlite3_bind_int64(stmt, parameter, row->original);
  case SOURCE_CHANGE: return sqlite3_bind_text(stmt, parameter, row->change, -1, SQLITE_STATIC);
  case SOURCE_REPLAY: return sqlite3_bind_int(stmt, parameter, row->is_replay);
  case SOURCE_FIELD: return hook_bind_field(stmt, parameter, row->record, column.field);
  case SOURCE_FORMER:
    if (!former || !pool_is_a(former->type, column.field->owner)) break;
    if (!cell_is_given(&former->cells[column.field->index])) former = row->record;
    return hook_bind_field(stmt, parameter, former, column.field);
  case SOURCE_NULL: break;
  }
  return sqlite3_bind_null(stmt, parameter);
}

static int hook_insert(Store *store, const HookTarget *target, const HookRow *row) {
  sqlite3_stmt *stmt;
  int rc = statement_open_shaped(target->type->statements, write_hook_insert, target, "", &stmt);
  for (int i = 0; i < target->count && rc == SQLITE_OK; i++)
    rc = hook_bind(stmt, i + 1, target->at[i], row);
  if (rc == SQLITE_OK) {
    store->stores->hook_depth++;
    while (statement_next(store->connection, stmt, &rc))
      continue;
    store->stores->hook_depth--;
  }
  statement_close(stmt, rc);
  if (rc == SQLITE_OK &&
      sqlite3_txn_state(store->connection->db, store->schema) != SQLITE_TXN_WRITE) {
    return fail_with(store->connection, SQLITE_ABORT, "the transaction was rolled back inside it");
  }
  return rc;
}

/*
** If MESSAGE is about a hook of a nested call, as in "deep_copy: on_copy hook ...", returns the
** part from the hook's name on; otherwise NULL. Only the innermost hook is named in an error, or
** the message would grow with each level of nesting.
*/
static const char *inner_hook_message(const char *message) {
  for (const char *rest = message; rest && (rest = strstr(rest, ": ")) != NULL;) {
    rest += strlen(": ");
    for (Option hook = OPTION_ON_COPY; hook <= OPTION_LAST_HOOK; hook++) {
      size_t size = strlen(option_name(hook));
      if (strncmp(rest, option_name(hook), size) != 0) continue;
      if (strncmp(rest + size, " hook ", strlen(" hook ")) == 0) return rest;
    }
  }
  return NULL;
}

int hook_run(Store *store, const Pool *level, Option hook, const HookRow *row) {
  Connection *connection = store->connection;
  const HookTarget *target;
  assert(store->write_depth > 0 && pool_option(level, hook));
  int rc = hook_target(store, row->record->type, level, hook, &target);
  if (rc == SQLITE_OK && store->stores->hook_depth == HOOK_MOST_DEPTH) {
    rc = fail(connection, "hooks nest more than %d deep%s", HOOK_MOST_DEPTH,
              hook == OPTION_ON_COPY ? "; for a long chain use after_copy, which does not nest"
                                     : "");
  }
  if (rc == SQLITE_OK) rc = hook_insert(store, target, row);
  if (rc == SQLITE_OK) return rc;
  const char *inner = inner_hook_message(connection->error);
  if (inner) {
    error_set(connection, "%s", inner);
  } else {
    explain_refusal(connection, rc);
    error_prefix(connection, rc, "%s hook %s, for %s %lld", option_name(hook),
                 pool_option(level, hook), row->record->type->name, row->ref);
  }
  /* The caller's OR IGNORE is about its own row, and must not swallow a hook's failure. */
  return (rc & 0xff) == SQLITE_CONSTRAINT ? SQLITE_ERROR : rc;
}
