#include "pool/store/internal/shadow.h"

#include "base/memory.h"
#include "base/sqlite_message.h"
#include "base/trust.h"

static const char *const catalog_statements[] = {
#include "catalog_sql.inc"
};

static int install_catalog(Connection *connection, const char *schema) {
  for (int i = 0; i < COUNT_OF(catalog_statements); i++) {
    TRY(statement_execute(connection, catalog_statements[i], schema));
  }
  return statement_execute(connection, "INSERT INTO \"%w\".copyext_format VALUES(%d)", schema,
                           STORAGE_FORMAT_1);
}

/* Gives POOL a family number: an unused one, or else the dropped one that has most slots left. */
static int claim_family(Connection *connection, Pool *pool) {
  const char *schema = pool->schema;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      connection, &stmt,
      "SELECT coalesce((SELECT 1 + coalesce(max(id), 0) FROM \"%w\".copyext_families"
      "                 HAVING coalesce(max(id), 0) BETWEEN 0 AND %d),"
      "                (SELECT id FROM \"%w\".copyext_families WHERE id BETWEEN 1 AND %d"
      "                 AND id NOT IN (SELECT family FROM \"%w\".copyext_pools)"
      "                 ORDER BY watermark, id))",
      schema, REF_LAST_FAMILY - 1, schema, REF_LAST_FAMILY, schema);
  if (statement_next(connection, stmt, &rc)) pool->family = sqlite3_column_int(stmt, 0);
  sqlite3_finalize(stmt);
  TRY(rc);
  if (pool->family == 0) {
    return fail(connection, "a database holds at most %d pools, subtypes aside", REF_LAST_FAMILY);
  }
  return statement_execute(connection,
                           "INSERT INTO \"%w\".copyext_families VALUES(%d, 1, 0)"
                           " ON CONFLICT DO UPDATE SET first_slot = watermark + 1",
                           schema, pool->family);
}

static void write_row_columns(sqlite3_str *sql, const Pool *pool) {
  const Declaration *own = &pool->declaration;
  sqlite3_str_appendall(sql, "(\n  ref INTEGER PRIMARY KEY");
  if (!pool->parent) sqlite3_str_appendall(sql, ",\n  \"$type\" INTEGER,\n  \"$held\" INTEGER");
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    if (field->list) continue;
    sqlite3_str_appendf(sql, ",\n  %s %s%s", field->column, field->type, field->constraints);
  }
  for (int i = 0; i < own->keys.count; i++) {
    for (int j = 0; j < own->keys.at[i].count; j++) {
      const KeyPart *part = &own->keys.at[i].at[j];
      sqlite3_str_appendf(sql, "%s%s", j == 0 ? ",\n  UNIQUE(" : ", ", part->field->column);
      if (part->collation) sqlite3_str_appendf(sql, " COLLATE \"%w\"", part->collation);
    }
    sqlite3_str_appendall(sql, ")");
  }
  for (int i = 0; i < own->checks.count; i++) {
    sqlite3_str_appendf(sql, ",\n  %.*s", own->checks.at[i].size, own->checks.at[i].text);
  }
  sqlite3_str_appendall(sql, "\n)");
}

static void write_index_columns(sqlite3_str *sql, const IndexKey *key) {
  for (int i = 0; i < key->count; i++) {
    sqlite3_str_appendf(sql, "%s%s%s", i == 0 ? "(" : ", ", key->at[i].field->column,
                        key->at[i].descending ? " DESC" : "");
  }
  sqlite3_str_appendall(sql, ")");
}

/* Text that is the same for two pools only if their rows tables, with their indexes, are. */
static int describe_rows_table(const Pool *pool, char **description) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  write_row_columns(text, pool);
  for (int i = 0; i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (field->indexed && !field->list) sqlite3_str_appendf(text, " %d", i);
  }
  for (int i = 0; i < pool->declaration.indexes.count; i++)
    write_index_columns(text, &pool->declaration.indexes.at[i]);
  return memory_finish_text(text, description);
}

int shadow_same_rows_table(const Pool *a, const Pool *b, bool *same) {
  char *first, *second = NULL;
  int rc = describe_rows_table(a, &first);
  if (rc == SQLITE_OK) rc = describe_rows_table(b, &second);
  *same = rc == SQLITE_OK && strcmp(first, second) == 0;
  sqlite3_free(first);
  sqlite3_free(second);
  return rc;
}

static int create_rows_table(Connection *connection, const Pool *pool) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  write_row_columns(text, pool);
  char *columns;
  TRY(memory_finish_text(text, &columns));
  int rc = trust_check_table(connection, pool->schema, columns);
  if (rc == SQLITE_OK) {
    rc = statement_execute(connection, "CREATE TABLE %s%s", pool->shadow[SHADOW_ROWS], columns);
  }
  sqlite3_free(columns);
  if (sqlite_message_says(connection, rc, FAILURE_NO_SUCH_COLUMN)) {
    error_set(connection, "%s; a CHECK can read the fields that its own pool declares, lists aside",
              connection->error);
  }
  return rc;
}

int shadow_create_unindexed(const Pool *pool, Shadow shadow) {
  Connection *connection = pool_connection(pool);
  if (shadow == SHADOW_ROWS) return create_rows_table(connection, pool);
  if (shadow == SHADOW_ITEMS) {
    return statement_execute(connection,
                             "CREATE TABLE %s(holder INTEGER, field INTEGER, position INTEGER,"
                             " item INTEGER%s, PRIMARY KEY(holder, field, position)) WITHOUT ROWID",
                             pool->shadow[shadow], pool->has_keyed_items ? ", key, spelling" : "");
  }
  if (shadow == SHADOW_NAMES) {
    return statement_execute(connection,
                             "CREATE TABLE %s(name TEXT PRIMARY KEY, ref INTEGER) WITHOUT ROWID",
                             pool->shadow[shadow]);
  }
  return statement_execute(connection, "CREATE TABLE %s(ref INTEGER PRIMARY KEY%s)",
                           pool->shadow[shadow],
                           shadow == SHADOW_HOLDERS ? ", holders INTEGER, retains INTEGER" : "");
}

char *shadow_key_index_name(const Pool *pool, int number) {
  return sqlite3_mprintf("copyext_index_%lld_key_%d", pool->id, number);
}

static int create_key_index(const Pool *pool, int number) {
  char *name = shadow_key_index_name(pool, number), *sql;
  if (!name) return SQLITE_NOMEM;
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "CREATE INDEX \"%w\".%z ON \"%w_%s\"", pool->schema, name, pool->name,
                      shadow_suffix(SHADOW_ROWS));
  write_index_columns(text, &pool->declaration.indexes.at[number]);
  TRY(memory_finish_text(text, &sql));
  return statement_execute(pool_connection(pool), "%z", sql);
}

/* Indexes are named for the pool's id, so that a RENAME leaves no name in another pool's way. */
int shadow_create_table(const Pool *pool, Shadow shadow) {
  Connection *connection = pool_connection(pool);
  TRY(shadow_create_unindexed(pool, shadow));
  for (int i = 0; shadow == SHADOW_ROWS && i < pool->declaration.fields.count; i++) {
    const Field *field = &pool->declaration.fields.at[i];
    if (!field->indexed || field->list) continue;
    TRY(statement_execute(connection, "CREATE INDEX \"%w\".copyext_index_%lld_%d ON \"%w_%s\"(%s)",
                          pool->schema, pool->id, i, pool->name, shadow_suffix(shadow),
                          field->column));
  }
  for (int i = 0; shadow == SHADOW_ROWS && i < pool->declaration.indexes.count; i++)
    TRY(create_key_index(pool, i));
  if (shadow != SHADOW_ITEMS || !pool->has_keyed_items) return SQLITE_OK;
  return statement_execute(connection,
                           "CREATE UNIQUE INDEX \"%w\".copyext_index_%lld_keys"
                           " ON \"%w_%s\"(holder, key) WHERE key NOTNULL",
                           pool->schema, pool->id, pool->name, shadow_suffix(shadow));
}

int shadow_exists(const Pool *pool, Shadow shadow, bool *exists) {
  char *name;
  TRY(memory_format(&name, "%s_%s", pool->name, shadow_suffix(shadow)));
  int rc = sqlite3_table_column_metadata(pool_connection(pool)->db, pool->schema, name, NULL, NULL,
                                         NULL, NULL, NULL, NULL);
  sqlite3_free(name);
  *exists = rc == SQLITE_OK;
  return rc == SQLITE_ERROR ? SQLITE_OK : rc;
}

static int check_room_in_catalog(Connection *connection, const Pool *pool) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT (SELECT count(*) FROM \"%w\".copyext_pools), EXISTS"
                             "(SELECT 1 FROM \"%w\".copyext_pools WHERE name = %Q COLLATE NOCASE)",
                             pool->schema, pool->schema, pool->name);
  bool has_row = statement_next(connection, stmt, &rc);
  if (has_row && sqlite3_column_int64(stmt, 0) >= CATALOG_MOST_POOLS) {
    rc = fail(connection, "a database holds at most %d pools and subtypes", CATALOG_MOST_POOLS);
  } else if (has_row && sqlite3_column_int(stmt, 1)) {
    rc = fail_with(connection, SQLITE_CORRUPT_VTAB, "copyext_pools already has a row for it");
  }
  sqlite3_finalize(stmt);
  return rc;
}

int shadow_create(const Catalog *ancestors, Pool *pool, const char *declaration) {
  Connection *connection = ancestors->connection;
  TRY(ancestors->installed ? check_room_in_catalog(connection, pool)
                           : install_catalog(connection, pool->schema));
  if (pool->parent) {
    pool->family = pool->parent->family;
  } else {
    TRY(claim_family(connection, pool));
  }
  TRY(statement_execute(connection, "INSERT INTO \"%w\".copyext_pools VALUES(NULL, %Q, %Q, %d, %Q)",
                        pool->schema, pool->name, pool_module(pool), pool->family, declaration));
  pool->id = sqlite3_last_insert_rowid(connection->db);
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    if (pool->shadow[shadow]) TRY(shadow_create_table(pool, shadow));
  }
  return SQLITE_OK;
}

int shadow_drop(const Pool *pool) {
  Connection *connection = pool_connection(pool);
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    if (!pool->shadow[shadow]) continue;
    TRY(statement_execute(connection, "DROP TABLE IF EXISTS %s", pool->shadow[shadow]));
  }
  return statement_execute(connection, "DELETE FROM \"%w\".copyext_pools WHERE id = %lld",
                           pool->schema, pool->id);
}

int shadow_rename(const Pool *pool, const char *name) {
  Connection *connection = pool_connection(pool);
  for (Shadow shadow = 0; shadow < SHADOW_COUNT; shadow++) {
    if (!pool->shadow[shadow]) continue;
    TRY(statement_execute(connection, "ALTER TABLE %s RENAME TO \"%w_%s\"", pool->shadow[shadow],
                          name, shadow_suffix(shadow)));
  }
  return statement_execute(connection, "UPDATE \"%w\".copyext_pools SET name = %Q WHERE id = %lld",
                           pool->schema, name, pool->id);
}

int shadow_reword_error(Connection *connection, int rc) {
  sqlite_message_drop_table_suffix(connection, rc, shadow_suffix(SHADOW_ROWS));
  return rc;
}
