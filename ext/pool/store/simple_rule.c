#include "pool/store/simple_rule.h"

#include "base/memory.h"
#include "base/token.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"

bool simple_moment(const Store *store) {
  if (store->stores->write_depth > 0 || store->may_have_accesses) return false;
  /* A table that has joined the transaction has taken the lock. */
  return store->slots.is_watched ||
         sqlite3_txn_state(store->connection->db, store->schema) == SQLITE_TXN_WRITE;
}

typedef int Judge(Store *store, const Pool *root, bool *is_simple);

/* Asks JUDGE, unless VERDICT has its answer already. */
static int judge_once(Store *store, const Pool *root, Judge *judge, uint8_t *verdict,
                      bool *is_simple) {
  enum { UNJUDGED, SIMPLE, NOT_SIMPLE };
  *is_simple = *verdict == SIMPLE;
  if (*verdict != UNJUDGED) return SQLITE_OK;
  int rc = judge(store, root, is_simple);
  /* If the judge's own SQL is refused, the write takes the usual way, and fails there if it must.
   */
  if (rc == SQLITE_AUTH || rc == SQLITE_ERROR || rc == SQLITE_CORRUPT || rc == SQLITE_TOOBIG) {
    error_clear(store->connection);
    *is_simple = false;
  } else if (rc != SQLITE_OK) {
    return rc;
  }
  *verdict = *is_simple ? SIMPLE : NOT_SIMPLE;
  return SQLITE_OK;
}

/* This goes by the look of names, so it may take a table of the user's for one of the store's. */
static int schema_leaves_storage_alone(Connection *connection, const char *schema, bool *is_alone) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT 1 FROM \"%w\".sqlite_schema"
                             " WHERE iif(type LIKE 'trigger', 'references ' || tbl_name, sql)"
                             " LIKE '%%references%%\\_pool%%' ESCAPE '\\'"
                             " OR type LIKE 'trigger' AND tbl_name LIKE 'copyext%%'",
                             schema);
  *is_alone = !statement_next(connection, stmt, &rc);
  sqlite3_finalize(stmt);
  return rc;
}

static int judge_schemas(Store *store, const Pool *unused, bool *is_simple) {
  Connection *connection = store->connection;
  TRY(schema_leaves_storage_alone(connection, store->schema, is_simple));
  if (!*is_simple || !connection_has_schema(connection, "temp")) return SQLITE_OK;
  return schema_leaves_storage_alone(connection, "temp", is_simple);
}

/* The authorizer is asked when a statement is prepared, so FORMAT need not run. */
static int try_preparing(Connection *connection, const char *format, const char *a, const char *b) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, format, a, b);
  sqlite3_finalize(stmt);
  return rc;
}

static int try_preparing_writes(Connection *connection, const Pool *pool) {
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    const char *table = pool->shadow[shadow];
    if (!table) continue;
    TRY(try_preparing(connection, "INSERT INTO %s SELECT * FROM %s WHERE 0", table, table));
    TRY(try_preparing(connection, "DELETE FROM %s", table, NULL));
  }
  if (pool->parent) return SQLITE_OK;
  TRY(try_preparing(connection, "UPDATE %s SET \"$held\" = 0", pool->shadow[SHADOW_ROWS], NULL));
  TRY(try_preparing(connection, "INSERT INTO \"%w\".\"%w\"(ref) VALUES(NULL)", pool->schema,
                    pool->name));
  return try_preparing(connection, "UPDATE \"%w\".copyext_families SET watermark = max(id, 0)",
                       pool->schema, NULL);
}

static int try_preparing_history(Store *store) {
  static const char *const formats[] = {
      "INSERT INTO \"%w\".copyext_changes SELECT * FROM \"%w\".copyext_changes WHERE 0",
      "INSERT INTO \"%w\".copyext_steps SELECT * FROM \"%w\".copyext_steps WHERE 0",
      "UPDATE \"%w\".copyext_changes SET id = 0", "DELETE FROM \"%w\".copyext_changes",
      "DELETE FROM \"%w\".copyext_steps"};
  for (int i = 0; i < COUNT_OF(formats); i++)
    TRY(try_preparing(store->connection, formats[i], store->schema, store->schema));
  return SQLITE_OK;
}

static int try_preparing_links(Store *store) {
  static const char *const formats[] = {
      "INSERT INTO \"%w\".copyext_overrides SELECT * FROM \"%w\".copyext_overrides WHERE 0",
      "DELETE FROM \"%w\".copyext_overrides",
      "DELETE FROM \"%w\".copyext_links WHERE ref + instance + origin + leads"};
  for (int i = 0; i < COUNT_OF(formats); i++)
    TRY(try_preparing(store->connection, formats[i], store->schema, store->schema));
  return SQLITE_OK;
}

static bool takes_part_in_inverse(const Pool *pool) {
  for (int i = 0; i < pool->field_count; i++) {
    if (pool->fields[i]->inverse_name || pool->fields[i]->has_inverse) return true;
  }
  return false;
}

static int judge_tables(Store *store, const Pool *root, bool *is_simple) {
  if (root->dynamic || !changes_are_at_most_recorded(store, root)) return SQLITE_OK;
  if (changes_are_heard_by(store, root, LISTENER_HISTORY)) TRY(try_preparing_history(store));
  if (changes_are_heard_by(store, root, LISTENER_INSTANCES)) TRY(try_preparing_links(store));
  TRY(judge_once(store, NULL, judge_schemas, &store->simple.schemas, is_simple));
  for (int i = root->index; *is_simple && i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (pool->root != root) continue;
    *is_simple = !takes_part_in_inverse(pool);
    if (*is_simple) TRY(try_preparing_writes(store->connection, pool));
  }
  return SQLITE_OK;
}

static int simple_tables(Store *store, const Pool *root, bool *is_simple) {
  return judge_once(store, root, judge_tables, &store->simple.tables[root->family], is_simple);
}

/* Whether the SQL from START to END may call a function. */
static bool sql_may_call(const char *start, const char *end) {
  static const char *const keywords[] = {"CHECK", "DEFAULT", "AND", "OR", "NOT", "IN", NULL};
  static const char *const operators[] = {"MATCH", "REGEXP", NULL};
  for (Token token = token_first(start); token.kind != TOKEN_END && token.text < end;
       token = token_after(token)) {
    if (token_is_one_of(token, operators)) return true;
    if (token_is_name(token) && token_is(token_after(token), "(") &&
        !token_is_one_of(token, keywords)) {
      return true;
    }
  }
  return false;
}

static int judge_adds(Store *store, const Pool *root, bool *is_simple) {
  const Declaration *own = &root->declaration;
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    if (field->kind != FIELD_VALUE && field->has_default) return SQLITE_OK;
    if (sql_may_call(field->constraints, strchr(field->constraints, 0))) return SQLITE_OK;
  }
  for (const Span *check = own->checks.at; check != ARRAY_END(&own->checks); check++) {
    if (sql_may_call(check->text, check->text + check->size)) return SQLITE_OK;
  }
  return simple_tables(store, root, is_simple);
}

int simple_adds(Store *store, const Pool *pool, bool *is_simple) {
  *is_simple = false;
  if (pool->parent) return SQLITE_OK;
  return judge_once(store, pool, judge_adds, &store->simple.adds[pool->family], is_simple);
}

/* Whether FIELD can take a ref to REF without being refused, now or at the end of the write. */
static int judge_link(Store *store, const Field *field, Ref ref, bool *is_simple) {
  Object target;
  TRY(object_find(store, ref, &target));
  *is_simple = target.type && field_accepts(field, target.type) &&
               (field->kind == FIELD_WEAK || target.type->lifetime != LIFE_UNIQUE);
  if (!*is_simple || field->kind == FIELD_WEAK) return SQLITE_OK;
  *is_simple = target.type->is_unrecorded == field->owner->is_unrecorded;
  if (!*is_simple) return SQLITE_OK;
  return simple_tables(store, target.type->root, is_simple);
}

int simple_record(Store *store, const Record *record, bool *is_simple) {
  const Pool *pool = record->type;
  *is_simple = !(record->replaces && pool->declaration.keys.count > 0);
  if (!pool->has_refs) return SQLITE_OK;
  for (int i = 0; i < pool->field_count; i++)
    *is_simple &= record->cells[i].items.count == 0;
  for (int i = 0; i < pool->field_count && *is_simple; i++) {
    Ref ref = pool->fields[i]->kind == FIELD_VALUE ? 0 : cell_ref(&record->cells[i]);
    if (ref) TRY(judge_link(store, pool->fields[i], ref, is_simple));
  }
  return SQLITE_OK;
}

int simple_inserts(Store *store, const Field *list, bool *is_simple) {
  *is_simple = false;
  if (!list->list || !list->target) return SQLITE_OK; /* as for a dynamic array */
  if (changes_are_heard_by(store, list->owner, LISTENER_INSTANCES)) return SQLITE_OK;
  if (list->kind == FIELD_STRONG) {
    if (list->target->lifetime == LIFE_UNIQUE) return SQLITE_OK;
    TRY(simple_tables(store, list->target->root, is_simple));
    if (!*is_simple) return SQLITE_OK;
  }
  return simple_tables(store, list->owner->root, is_simple);
}

/* Judges ROOT's family, and each that it could free an object of and that is not yet SEEN. */
static int judge_freeing(Store *store, const Pool *root, bool *seen, bool *is_simple) {
  seen[root->family] = true;
  TRY(simple_tables(store, root, is_simple));
  for (int i = 0; *is_simple && i < root->cleared_from.count; i++) {
    const Field *referrer = root->cleared_from.at[i];
    *is_simple = referrer->list;
    if (*is_simple) TRY(simple_tables(store, referrer->owner->root, is_simple));
  }
  for (int i = root->index; *is_simple && i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (pool->root != root) continue;
    *is_simple = !pool->has_finalizer;
    for (int j = 0; *is_simple && j < pool->declaration.fields.count; j++) {
      const Field *field = &pool->declaration.fields.at[j];
      if (field->kind != FIELD_STRONG) continue;
      *is_simple = field->target != NULL;
      if (!*is_simple || seen[field->target->family]) continue;
      const Pool *target = field->target->root;
      bool frees = target->lifetime == LIFE_COUNTED || target->lifetime == LIFE_UNIQUE;
      TRY(frees ? judge_freeing(store, target, seen, is_simple)
                : simple_tables(store, target, is_simple));
    }
  }
  return SQLITE_OK;
}

static int judge_removals(Store *store, const Pool *root, bool *is_simple) {
  bool seen[REF_LAST_FAMILY + 1] = {false};
  return judge_freeing(store, root, seen, is_simple);
}

int simple_removals(Store *store, const Pool *root, bool *is_simple) {
  assert(!root->parent);
  return judge_once(store, root, judge_removals, &store->simple.removals[root->family], is_simple);
}
