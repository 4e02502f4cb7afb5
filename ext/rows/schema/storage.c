/*
** Refuses the tables that belong to copyext's pools, although SQLite lists them as ordinary. A copy
** of one of their rows would corrupt what they store.
**
** SQLite marks `p_poolrows` as a shadow of the virtual table `p` while it reads the schema, and
** only if copyext is loaded by then. It never marks the catalog.
*/
#include "rows/schema/reader.h"

static bool table_is_named_after(const Table *table, const char *owner) {
  int size = (int)strlen(owner);
  return sqlite3_strnicmp(table->name, owner, size) == 0 && table->name[size] == '_';
}

static bool table_is_named_after_virtual_table(const RowSchema *schema, const Table *table) {
  for (int i = 0; i < schema->table_count; i++) {
    const Table *owner = &schema->tables[i];
    if (owner->kind == TABLE_VIRTUAL && table_is_named_after(table, owner->name)) return true;
  }
  return false;
}

bool table_may_store_pools(const RowSchema *schema, const Table *table) {
  return table_is_named_after(table, "copyext") ||
         table_is_named_after_virtual_table(schema, table);
}

int row_schema_require_table(const RowSchema *schema, const Table *table) {
  TRY(row_schema_read_columns(schema, table));
  bool is_storage;
  TRY(row_schema_stores_pools(schema, table, &is_storage));
  if (!is_storage) return SQLITE_OK;
  return fail(schema->reader->connection, "%s is %s", table->name,
              table_is_named_after_virtual_table(schema, table) ? "the storage of a virtual table"
                                                                : "one of copyext's own tables");
}

int row_schema_stores_pools(const RowSchema *schema, const Table *table, bool *is_storage) {
  const PoolNames *pools = &schema->reader->pools;
  *is_storage = false;
  if (table->columns ? !table->may_store_pools : !table_may_store_pools(schema, table))
    return SQLITE_OK;
  return pools->has_table(pools->context, schema->name, table->name, is_storage);
}
