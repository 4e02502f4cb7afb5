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

int row_schema_require_table(const RowSchema *schema, const Table *table) {
  TRY(row_schema_read_columns(schema, table));
  bool may_be_shadow = table_is_named_after_virtual_table(schema, table), is_storage;
  if (!may_be_shadow && !table_is_named_after(table, "copyext")) return SQLITE_OK;
  const PoolStorage *pools = &schema->reader->pools;
  TRY(pools->has_table(pools->context, schema->name, table->name, &is_storage));
  if (!is_storage) return SQLITE_OK;
  return fail(schema->reader->connection, "%s is %s", table->name,
              may_be_shadow ? "the storage of a virtual table" : "one of copyext's own tables");
}
