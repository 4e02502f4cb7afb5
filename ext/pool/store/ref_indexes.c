#include "pool/store/ref_indexes.h"

#include "base/memory.h"
#include "base/rollback_guard.h"
#include "pool/schema/ref_fields.h"

#define REF_INDEX_PREFIX "copyext_index_refs_"

/* The name says what is indexed, so an index whose name is still called for is still right. */
int ref_index_name(const Field *field, char **name) {
  const Pool *owner = field->owner;
  int number = 0;
  for (const Field *other = owner->declaration.fields.at; other < field; other++)
    number += other->list == field->list;
  return memory_format(name, REF_INDEX_PREFIX "%lld_%s_%d", owner->id,
                       field->list ? "list" : "column", number);
}

static int ref_index_create(const Field *field) {
  const Pool *owner = field->owner;
  char *name;
  TRY(ref_index_name(field, &name));
  if (!field->list) {
    return statement_execute(pool_connection(owner),
                             "CREATE INDEX IF NOT EXISTS \"%w\".%z ON \"%w_%s\"(%s)", owner->schema,
                             name, owner->name, shadow_suffix(SHADOW_ROWS), field->column);
  }
  /* The columns after `item` take no room, since each entry has the primary key anyway. */
  return statement_execute(pool_connection(owner),
                           "CREATE INDEX IF NOT EXISTS \"%w\".%z"
                           " ON \"%w_%s\"(item, holder, field, position) WHERE field = %d",
                           owner->schema, name, owner->name, shadow_suffix(SHADOW_ITEMS),
                           field->list_number);
}

int ref_indexes_create(const Pool *pool) {
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (field_has_ref_index(field)) TRY(ref_index_create(field));
  }
  return SQLITE_OK;
}

static bool ref_index_stays(const Catalog *catalog, const Field *field, const Pool *leaving) {
  if (!field_has_ref_index(field)) return false;
  for (int i = 0; i < catalog->inverses.count; i++) {
    const Field *inverse = catalog->inverses.at[i];
    if (inverse->inverse_of == field && inverse->owner != leaving) return true;
  }
  return field->indexed;
}

/* The names of the ref indexes that stay, as a list for IN. */
static int list_staying(const Catalog *catalog, const Pool *leaving, sqlite3_str *names) {
  sqlite3_str_appendall(names, "''");
  for (int i = 0; i < catalog->count; i++) {
    const Declaration *declaration = &catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      char *name;
      if (!ref_index_stays(catalog, &declaration->fields.at[j], leaving)) continue;
      TRY(ref_index_name(&declaration->fields.at[j], &name));
      sqlite3_str_appendf(names, ", '%z'", name);
    }
  }
  return sqlite3_str_errcode(names);
}

/* One at a time, since SQLite drops no index while a statement runs, even pool_alter's guard. */
static int drop_all_but(Connection *connection, const char *schema, const char *names) {
  for (;;) {
    sqlite3_stmt *stmt;
    Value name = {0};
    int rc = statement_prepare(connection, &stmt,
                               "SELECT name FROM \"%w\".sqlite_schema WHERE type = 'index'"
                               " AND substr(name, 1, length(%Q)) = %Q AND name NOT IN (%s)",
                               schema, REF_INDEX_PREFIX, REF_INDEX_PREFIX, names);
    if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, &name);
    if (rc == SQLITE_OK) rc = value_keep(&name);
    sqlite3_finalize(stmt);
    if (rc != SQLITE_OK || name.type != SQLITE_TEXT) return rc;
    rc = (connection->rollback_guard ? rollback_guard_execute : statement_execute)(
        connection, "DROP INDEX \"%w\".\"%w\"", schema, name.bytes);
    value_clear(&name);
    TRY(rc);
  }
}

int ref_indexes_drop_unused(const Catalog *catalog, const Pool *leaving) {
  assert(catalog->count > 0);
  sqlite3_str *names = sqlite3_str_new(NULL);
  int rc = list_staying(catalog, leaving, names);
  if (rc == SQLITE_OK) {
    rc = drop_all_but(catalog->connection, catalog->at[0]->schema, sqlite3_str_value(names));
  }
  sqlite3_free(sqlite3_str_finish(names));
  return rc;
}

int ref_indexes_update(const Catalog *catalog) {
  for (int i = 0; i < catalog->inverses.count; i++)
    TRY(ref_fields_check_inverse(catalog->inverses.at[i]));
  TRY(ref_indexes_drop_unused(catalog, NULL));
  for (int i = 0; i < catalog->count; i++)
    TRY(ref_indexes_create(catalog->at[i]));
  return SQLITE_OK;
}
