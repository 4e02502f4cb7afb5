/*
** Refuses the tables that belong to copyext or to a virtual table, although SQLite lists them as
** ordinary. A copy of one of their rows would corrupt what they store.
**
** SQLite marks `v_data` as a shadow of the virtual table `v` while it reads the schema, and only if
** the module of `v` is loaded by then. The pools can say which tables are theirs. No other module
** can be asked, so there we go by the name. A table that has foreign keys is taken for the user's.
*/
#include "rows/schema/reader.h"

static bool table_is_named_after(const Table *table, const Table *owner) {
  int size = (int)strlen(owner->name);
  return sqlite3_strnicmp(table->name, owner->name, size) == 0 && table->name[size] == '_';
}

/* If so, OWNER's module was loaded in time, and SQLite has marked all of its storage. */
static bool table_has_marked_shadow(const RowSchema *schema, const Table *owner) {
  for (int i = 0; i < schema->table_count; i++) {
    const Table *table = &schema->tables[i];
    if (table->kind == TABLE_SHADOW && table_is_named_after(table, owner)) return true;
  }
  return false;
}

static bool table_is_in_foreign_key(const RowSchema *schema, const Table *table) {
  for (int i = 0; i < schema->foreign_key_count; i++) {
    const ForeignKey *key = &schema->foreign_keys[i];
    if (key->child == table || key->parent == table) return true;
  }
  return false;
}

static int ask_the_pools(const RowSchema *schema, const Table *table, PoolClaim *claim) {
  const PoolClaims *pools = &schema->reader->pools;
  return pools->find(pools->context, schema->name, table->name, claim);
}

static int refuse_catalog_table(const RowSchema *schema, const Table *table) {
  if (sqlite3_strnicmp(table->name, "copyext_", 8) != 0) return SQLITE_OK;
  PoolClaim claim;
  TRY(ask_the_pools(schema, table, &claim));
  if (claim != POOLS_CLAIM_STORAGE) return SQLITE_OK;
  return fail(schema->reader->connection, "%s is one of copyext's own tables", table->name);
}

static int refuse_unmarked_shadow(const RowSchema *schema, const Table *table, const Table *owner) {
  Connection *connection = schema->reader->connection;
  if (!table_is_named_after(table, owner) || table_has_marked_shadow(schema, owner))
    return SQLITE_OK;
  PoolClaim claim;
  TRY(ask_the_pools(schema, table, &claim));
  if (claim == POOLS_CLAIM_STORAGE)
    return fail(connection, "%s is the storage of a virtual table", table->name);
  TRY(ask_the_pools(schema, owner, &claim));
  if (claim == POOLS_CLAIM_POOL || table_is_in_foreign_key(schema, table)) return SQLITE_OK;
  return fail(connection,
              "%s may be the storage of the virtual table %s; if it is not, load that table's"
              " extension before the first statement",
              table->name, owner->name);
}

int row_schema_require_table(const RowSchema *schema, const Table *table) {
  assert(schema->foreign_keys);
  TRY(row_schema_read_columns(schema, table));
  TRY(refuse_catalog_table(schema, table));
  for (int i = 0; i < schema->table_count; i++) {
    if (schema->tables[i].kind == TABLE_VIRTUAL)
      TRY(refuse_unmarked_shadow(schema, table, &schema->tables[i]));
  }
  return SQLITE_OK;
}
