/* The columns of a pool's virtual table, and the pool that they stand for. */
#include "pool/vtab/table.h"

#include "base/memory.h"
#include "base/sqlite_message.h"
#include "pool/store/pools.h"

static int pool_column_count(const Pool *pool) {
  return 1 + pool->shown_count;
}

/* SQLite's rules for the affinity of a declared TYPE. */
static bool type_is_numeric(const char *type) {
  static const char *const other_types[] = {"%CHAR%", "%CLOB%", "%TEXT%", "%BLOB%", ""};
  for (int i = 0; i < COUNT_OF(other_types); i++) {
    if (sqlite3_strlike(other_types[i], type, 0) == 0)
      return sqlite3_strlike("%INT%", type, 0) == 0;
  }
  return true;
}

static const char *collation_of(const Field *field) {
  return field->collation ? field->collation : "BINARY";
}

/* Whether a plan that was made for COLUMN is right for FIELD. */
static bool column_describes(const PoolColumn *column, const Field *field) {
  return sqlite3_stricmp(column->name, field->name) == 0 && column->searchable == !field->list &&
         column->numeric == type_is_numeric(field->type) &&
         sqlite3_stricmp(column->collation, collation_of(field)) == 0;
}

static int find_matching_pool(const PoolTable *table, const Pool **pool) {
  TRY(pools_find(table->store, table->name, pool));
  bool matches =
      (*pool)->dynamic == table->dynamic && pool_column_count(*pool) == table->column_count;
  for (int i = 1; i < table->column_count && matches; i++)
    matches = column_describes(&table->columns[i], (*pool)->fields[i - 1]);
  if (matches) return SQLITE_OK;
  return fail_with(table->connection, SQLITE_CORRUPT_VTAB,
                   "its declaration differs from the one in copyext_pools");
}

int pool_table_pool(PoolTable *table, const Pool **pool) {
  assert(table->store->depth > 0);
  const Store *store = table->store;
  *pool = table->pool;
  if (*pool && table->catalog_loads == store->catalog_loads) return SQLITE_OK;
  int rc = find_matching_pool(table, pool);
  if (rc == SQLITE_OK) {
    table->pool = *pool;
    table->catalog_loads = store->catalog_loads;
  } else if (table->connection->watches_deserialize && !table->was_outdated) {
    /* A statement from before a deserialize has the old table. SQLite will prepare it again. */
    table->was_outdated = true;
    rc = SQLITE_SCHEMA;
  }
  return rc;
}

int pool_table_result(PoolTable *table, int rc) {
  return error_to_vtab(table->connection, rc, table->name, &table->base);
}

static PoolColumn describe_column(Arena *arena, const Field *field) {
  PoolColumn column = {!field->list, type_is_numeric(field->type),
                       field->indexed && !field->list ? INDEX_LEADING : INDEX_NONE,
                       arena_format(arena, "%s", collation_of(field)),
                       arena_format(arena, "%s", field->name)};
  const Declaration *declaration = &field->owner->declaration;
  for (int i = 0; i < declaration->keys.count && column.index != INDEX_UNIQUE; i++) {
    const UniqueKey *key = &declaration->keys.at[i];
    if (key->at[0].field != field) continue;
    if (key->at[0].collation && sqlite3_stricmp(key->at[0].collation, column.collation) != 0)
      continue;
    column.index = key->count == 1 ? INDEX_UNIQUE : INDEX_LEADING;
  }
  return column;
}

static void describe_index(const IndexKey *key, PoolIndex *index) {
  for (; index->count < key->count && index->count < PLAN_MOST_ORDERS; index->count++) {
    index->parts[index->count].column = key->at[index->count].field->index + 1;
    index->parts[index->count].descending = key->at[index->count].descending;
  }
}

static int describe_indexes(PoolTable *table, const Pool *pool) {
  int count = 0;
  for (const Pool *level = pool; level; level = level->parent)
    count += level->declaration.indexes.count;
  if (count == 0) return SQLITE_OK;
  table->indexes = arena_zeroed(&table->arena, count, sizeof *table->indexes);
  if (!table->indexes) return SQLITE_NOMEM;
  for (const Pool *level = pool; level; level = level->parent) {
    for (int i = 0; i < level->declaration.indexes.count; i++) {
      PoolIndex *index = &table->indexes[table->index_count++];
      describe_index(&level->declaration.indexes.at[i], index);
      PoolColumn *first = &table->columns[index->parts[0].column];
      if (first->index == INDEX_NONE) first->index = INDEX_LEADING;
    }
  }
  return SQLITE_OK;
}

int pool_table_declare(PoolTable *table, const Pool *pool) {
  Connection *connection = table->connection;
  table->dynamic = pool->dynamic;
  table->column_count = pool_column_count(pool);
  table->columns = arena_zeroed(&table->arena, table->column_count, sizeof *table->columns);
  if (!table->columns) return SQLITE_NOMEM;
  table->columns[0] = (PoolColumn){true, true, INDEX_UNIQUE, "BINARY", "ref"};
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "CREATE TABLE x(ref INTEGER");
  for (int i = 1; i < table->column_count; i++) {
    const Field *field = pool->fields[i - 1];
    table->columns[i] = describe_column(&table->arena, field);
    sqlite3_str_appendf(text, ", %s %s", field->column, field->type);
    if (field->collation) sqlite3_str_appendf(text, " COLLATE \"%w\"", field->collation);
  }
  sqlite3_str_appendall(text, ")");
  char *sql;
  TRY(memory_finish_text(text, &sql));
  int rc = sqlite3_declare_vtab(connection->db, sql);
  /* sqlite3_declare_vtab returns SQLITE_ERROR even for an interrupt. */
  if (rc == SQLITE_ERROR && sqlite_message_is_interrupt(connection->db)) rc = SQLITE_INTERRUPT;
  if (rc != SQLITE_OK) error_from_sqlite(connection, rc);
  sqlite3_free(sql);
  TRY(rc);
  TRY(describe_indexes(table, pool));
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_INNOCUOUS);
  return arena_status(&table->arena);
}
