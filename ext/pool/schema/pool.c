#include "pool/schema/pool.h"

#include "base/memory.h"
#include "base/name.h"
#include "base/text.h"

/* In the order of DYNAMIC_TYPE to DYNAMIC_ELEMENTS. */
static const char dynamic_fields[] = "type TEXT NOT NULL, value, target REF, elements REF[]";

const char *shadow_suffix(Shadow shadow) {
  /* Not "data" or "items": SQLite would take a user's order_items for a shadow of pool order. */
  static const char *const suffixes[] = {"poolrows", "poolitems", "poolfree", "poolholders",
                                         "poolnames"};
  return suffixes[shadow];
}

bool is_shadow_suffix(const char *suffix) {
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    if (sqlite3_stricmp(suffix, shadow_suffix(shadow)) == 0) return true;
  }
  return false;
}

static int parse_dynamic(Connection *connection, const char *options, Declaration *declaration) {
  TRY(declaration_parse(connection, options, declaration));
  if (declaration->fields.count || declaration->checks.count || declaration->indexes.count ||
      declaration->options[OPTION_EXTENDS].text) {
    return fail(connection, "a dynamic pool has no fields, constraints or parent");
  }
  declaration_clear(declaration);
  char *text;
  TRY(memory_format(&text, "%s, %s", dynamic_fields, options));
  int rc = declaration_parse(connection, text, declaration);
  sqlite3_free(text);
  return rc;
}

int pool_parse(Connection *connection, const char *schema, const char *name, const char *module,
               const char *declaration, Pool **parsed) {
  Pool *pool = *parsed = memory_zeroed(1, sizeof *pool);
  if (!pool) return SQLITE_NOMEM;
  pool->dynamic = sqlite3_stricmp(module, DYNAMIC_POOL_MODULE) == 0;
  TRY(pool->dynamic ? parse_dynamic(connection, declaration, &pool->declaration)
                    : declaration_parse(connection, declaration, &pool->declaration));
  pool->name = arena_format(&pool->declaration.arena, "%s", name);
  pool->schema = arena_format(&pool->declaration.arena, "%s", schema);
  return arena_status(&pool->declaration.arena);
}

void pool_free(Pool *pool) {
  if (!pool) return;
  declaration_clear(&pool->declaration);
  sqlite3_free(pool->cleared_from.at);
  sqlite3_free(pool);
}

static int derive_levels(Connection *connection, Pool *pool, const Pool *parent) {
  if (parent) {
    if (parent->dynamic || parent->declaration.options[OPTION_FINAL].choice) {
      return fail(connection, "pool %s is %s and cannot be extended", parent->name,
                  parent->dynamic ? "dynamic" : "final");
    }
    if (parent->level_count == POOL_MOST_LEVELS) {
      return fail(connection, "a family has at most %d levels", POOL_MOST_LEVELS);
    }
    memcpy(pool->levels, parent->levels, sizeof pool->levels);
    pool->level_count = parent->level_count;
  }
  pool->levels[pool->level_count++] = pool;
  pool->parent = parent;
  pool->root = pool->levels[0];
  return SQLITE_OK;
}

static int derive_fields(Connection *connection, Pool *pool) {
  Declaration *own = &pool->declaration;
  int inherited = pool->parent ? pool->parent->field_count : 0;
  if (inherited + own->fields.count > POOL_MOST_FIELDS) {
    return fail(connection, "a pool has at most %d fields", POOL_MOST_FIELDS);
  }
  pool->fields = arena_zeroed(&own->arena, inherited + own->fields.count, sizeof *pool->fields);
  if (!pool->fields) return SQLITE_NOMEM;
  for (int i = 0; i < inherited; i++)
    pool->fields[pool->field_count++] = pool->parent->fields[i];

  for (int i = 0; i < own->fields.count; i++) {
    Field *field = &own->fields.at[i];
    for (int j = 0; j < inherited; j++) {
      if (sqlite3_stricmp(pool->fields[j]->normal_name, field->normal_name) != 0) continue;
      return fail(connection, "field %s is already inherited from %s", field->name,
                  pool->fields[j]->owner->name);
    }
    field->owner = pool;
    field->index = pool->field_count;
    field->column = arena_format(&own->arena, "\"%w\"", field->name);
    field->label = arena_format(&own->arena, "%s.%s", pool->name, field->name);
    field->hidden = pool->dynamic && field->kind != FIELD_VALUE;
    field->keyed = pool->dynamic && field->list;
    pool->has_keyed_items |= field->keyed;
    if (field->list) field->list_number = pool->own_lists++;
    pool->fields[pool->field_count++] = field;
  }
  for (int i = 0; i < pool->field_count; i++) {
    pool->shown_count += !pool->fields[i]->hidden;
    pool->has_refs |= pool->fields[i]->kind != FIELD_VALUE;
    pool->has_strong_refs |= pool->fields[i]->kind == FIELD_STRONG;
    pool->has_inverse_fields |= pool->fields[i]->inverse_name != NULL;
  }
  return arena_status(&own->arena);
}

static bool declares_handle(const Pool *pool) {
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    if (pool->declaration.fields.at[i].handle) return true;
  }
  return false;
}

/* A parent's `copy = fields` covers the parent's own HANDLEs, not those that a subtype adds. */
static CopyMode derive_copy_mode(const Pool *pool) {
  if (pool_option(pool, OPTION_COPY)) return pool->declaration.options[OPTION_COPY].choice;
  if (pool_option(pool, OPTION_ON_COPY)) return COPY_BY_HOOK;
  if (pool->parent && pool->parent->copy != COPY_FIELDS) return pool->parent->copy;
  return declares_handle(pool) || pool_option(pool, OPTION_ON_REMOVE) ? COPY_NEVER : COPY_FIELDS;
}

static int derive_options(Connection *connection, Pool *pool) {
  const OptionValue *options = pool->declaration.options;
  const Pool *parent = pool->parent;
  if (options[OPTION_COPY].text && options[OPTION_ON_COPY].text) {
    return fail(connection, "copy = %s and on_copy contradict each other; give one",
                options[OPTION_COPY].text);
  }
  if (options[OPTION_ARRAYS].text && !pool->dynamic) {
    return fail(connection, "arrays is an option of dynamic_pool; a list is quick at both ends");
  }
  pool->has_deques = options[OPTION_ARRAYS].choice;
  pool->copy = derive_copy_mode(pool);
  pool->has_finalizer = pool_giving(pool, OPTION_ON_REMOVE) != NULL;
  pool->has_after_copy = pool_giving(pool, OPTION_AFTER_COPY) != NULL;

  pool->copy_owner = pool;
  if (options[OPTION_COPY_OWNER].choice) {
    if (!parent) return fail(connection, "copy_owner = parent needs extends");
    pool->copy_owner = parent->copy_owner;
  }

  pool->lifetime = parent ? parent->lifetime : pool->dynamic ? LIFE_COUNTED : LIFE_MANUAL;
  if (!options[OPTION_LIFETIME].text) return SQLITE_OK;
  pool->lifetime = options[OPTION_LIFETIME].choice;
  if (!parent || pool->lifetime == parent->lifetime) return SQLITE_OK;
  return fail(connection, "a subtype has its parent's lifetime, and that of %s is %s", parent->name,
              option_choices(OPTION_LIFETIME)[parent->lifetime]);
}

static int derive_history(Connection *connection, Pool *pool) {
  const OptionValue *history = &pool->declaration.options[OPTION_HISTORY];
  const Pool *parent = pool->parent;
  pool->is_unrecorded = history->text ? !history->choice : parent && parent->is_unrecorded;
  if (!parent || pool->is_unrecorded == parent->is_unrecorded) return SQLITE_OK;
  return fail(connection, "a subtype has its parent's history option, and that of %s is %s",
              parent->name, option_choices(OPTION_HISTORY)[!parent->is_unrecorded]);
}

int pool_derive(Connection *connection, Pool *pool, const Pool *parent) {
  assert(pool->level_count == 0);
  TRY(derive_levels(connection, pool, parent));
  TRY(derive_fields(connection, pool));
  TRY(derive_options(connection, pool));
  TRY(derive_history(connection, pool));
  const bool has[SHADOW_COUNT] = {true, pool->own_lists > 0, !parent, !parent, pool->dynamic};
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    if (!has[shadow]) continue;
    pool->shadow[shadow] = arena_format(&pool->declaration.arena, "\"%w\".\"%w_%s\"", pool->schema,
                                        pool->name, shadow_suffix(shadow));
  }
  return arena_status(&pool->declaration.arena);
}

const Pool *pool_giving(const Pool *pool, Option option) {
  while (pool && !pool_option(pool, option))
    pool = pool->parent;
  return pool;
}

int pool_find_field(const Pool *pool, const Value *name, const Field **field) {
  Connection *connection = pool_connection(pool);
  *field = NULL;
  if (name->type != SQLITE_TEXT) {
    ValueLabel label;
    return fail(connection, "%s is not the name of a field", value_label(name, &label));
  }
  Value normal;
  TRY(text_normalize(connection, name, "the field's name", &normal));
  for (int i = 0; i < pool->field_count && !*field; i++) {
    if (sqlite3_stricmp(pool->fields[i]->normal_name, normal.bytes) == 0) *field = pool->fields[i];
  }
  for (int i = 0; i < pool->field_count && !*field; i++) {
    if (name_matches(pool->fields[i]->normal_name, normal.bytes, normal.size)) {
      *field = pool->fields[i];
    }
  }
  value_clear(&normal);
  return SQLITE_OK;
}

int pool_field(const Pool *pool, const Value *name, const Field **field) {
  TRY(pool_find_field(pool, name, field));
  if (*field) return SQLITE_OK;
  Connection *connection = pool_connection(pool);
  if (name_matches("ref", name->bytes, name->size)) {
    return fail(connection, "%s.ref is an object's identity, not one of its fields", pool->name);
  }
  ValueLabel label;
  return fail(connection, "pool %s has no field %s", pool->name, value_label(name, &label));
}

int field_explain_target(const Field *field, int rc) {
  if (rc != SQLITE_ERROR || !field->target_name || field->target) return rc;
  Connection *connection = pool_connection(field->owner);
  sqlite3_stmt *stmt;
  int lookup_rc = statement_prepare(connection, &stmt,
                                    "SELECT type FROM \"%w\".sqlite_schema"
                                    " WHERE type IN ('table', 'view') AND name = %Q COLLATE NOCASE",
                                    field->owner->schema, field->target_name);
  if (statement_next(connection, stmt, &lookup_rc) && connection->error) {
    error_set(connection, "%s; %s is a %s, not a pool, so keep its keys in a plain field",
              connection->error, field->target_name, sqlite3_column_text(stmt, 0));
  }
  sqlite3_finalize(stmt);
  return lookup_rc == SQLITE_OK ? rc : lookup_rc;
}

bool key_has_field(const UniqueKey *key, const Field *field) {
  for (int i = 0; i < key->count; i++) {
    if (key->at[i].field == field) return true;
  }
  return false;
}

bool field_is_unique(const Field *field) {
  const Declaration *declaration = &field->owner->declaration;
  for (int i = 0; i < declaration->keys.count; i++) {
    if (key_has_field(&declaration->keys.at[i], field)) return true;
  }
  return false;
}

const char *pool_copy_obstacle(const Pool *pool) {
  assert(pool->copy != COPY_FIELDS);
  if (pool->copy == COPY_SHARE) return "is declared copy = share";
  if (pool->copy == COPY_BY_HOOK) return "is copied by its on_copy hook";
  for (; pool && !pool_option(pool, OPTION_COPY); pool = pool->parent) {
    if (pool->parent && pool->parent->copy == COPY_NEVER) continue;
    return declares_handle(pool) ? "owns a HANDLE" : "has a finalizer";
  }
  return "is declared copy = never";
}
