/* Lists the tables of a database. */
#include "rows/schema/schema.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/name.h"
#include "rows/schema/reader.h"

int pragma_open(const RowSchema *schema, const char *pragma, const char *name,
                sqlite3_stmt **stmt) {
  return statement_prepare(schema->reader->connection, stmt, "PRAGMA \"%w\".%s(%Q)", schema->name,
                           pragma, name);
}

const char *pragma_text(const RowSchema *schema, sqlite3_stmt *stmt, int column) {
  if (sqlite3_column_type(stmt, column) == SQLITE_NULL) return "";
  const unsigned char *text = sqlite3_column_text(stmt, column);
  const char *copy = arena_own(&schema->reader->arena, text ? sqlite3_mprintf("%s", text) : NULL);
  return copy ? copy : "";
}

int pragma_close(const RowSchema *schema, sqlite3_stmt *stmt, int rc) {
  sqlite3_finalize(stmt);
  return rc == SQLITE_OK ? arena_status(&schema->reader->arena) : rc;
}

/* A row of PRAGMA table_list, which covers every attached database. */
typedef struct ListedTable {
  const char *database;
  Table table;
} ListedTable;

typedef struct TableListing {
  ListedTable *at;
  int count, capacity;
} TableListing;

static TableKind listed_table_kind(const char *name, const char *type) {
  if (sqlite3_strnicmp(name, "sqlite_", 7) == 0) return TABLE_OF_SQLITE;
  if (strcmp(type, "view") == 0) return TABLE_VIEW;
  if (strcmp(type, "shadow") == 0) return TABLE_SHADOW;
  return strcmp(type, "table") == 0 ? TABLE_ORDINARY : TABLE_VIRTUAL;
}

static int list_all_tables(const RowSchema *schema, TableListing *listing) {
  Connection *connection = schema->reader->connection;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "PRAGMA table_list");
  while (statement_next(connection, stmt, &rc)) {
    rc = ARRAY_RESERVE(listing);
    if (rc != SQLITE_OK) break;
    const char *name = pragma_text(schema, stmt, 1);
    Table table = {.name = name,
                   .kind = listed_table_kind(name, pragma_text(schema, stmt, 2)),
                   .without_rowid = sqlite3_column_int(stmt, 4),
                   .strict = sqlite3_column_int(stmt, 5)};
    listing->at[listing->count++] = (ListedTable){pragma_text(schema, stmt, 0), table};
  }
  return pragma_close(schema, stmt, rc);
}

/* The listing has main, temp and then the attached databases. SQL looks in temp first. */
static const ListedTable *listed_table_named(const TableListing *listing, const Value *typed) {
  const ListedTable *bare = NULL, *qualified = NULL;
  for (int i = 0; i < listing->count; i++) {
    const ListedTable *listed = &listing->at[i];
    const char *name = listed->table.name;
    if (name_matches_qualified(listed->database, name, typed->bytes, typed->size))
      qualified = listed;
    if (!name_matches(name, typed->bytes, typed->size)) continue;
    if (!bare || strcmp(listed->database, "temp") == 0) bare = listed;
  }
  return bare ? bare : qualified;
}

static int compare_table_names(const void *a, const void *b) {
  return sqlite3_stricmp(((const Table *)a)->name, ((const Table *)b)->name);
}

const Table *row_schema_table(const RowSchema *schema, const char *name) {
  return bsearch(&(Table){name}, schema->tables, (size_t)schema->table_count, sizeof(Table),
                 compare_table_names);
}

static int keep_tables_of(RowSchema *schema, const TableListing *listing, const char *database) {
  Table *tables = arena_zeroed(&schema->reader->arena, listing->count, sizeof *tables);
  if (!tables) return SQLITE_NOMEM;
  schema->name = database;
  schema->tables = schema->reader->tables = tables;
  for (int i = 0; i < listing->count; i++) {
    if (strcmp(listing->at[i].database, database) == 0)
      tables[schema->table_count++] = listing->at[i].table;
  }
  qsort(tables, (size_t)schema->table_count, sizeof *tables, compare_table_names);
  for (int i = 0; i < schema->table_count; i++) {
    tables[i].number = i;
    tables[i].connection = schema->reader->connection;
  }
  schema->has_sequences = row_schema_table(schema, "sqlite_sequence") != NULL;
  return SQLITE_OK;
}

static int keep_database_of(RowSchema *schema, const TableListing *listing, const Value *typed,
                            const Table **table) {
  ValueLabel label;
  const ListedTable *named = typed->type == SQLITE_TEXT ? listed_table_named(listing, typed) : NULL;
  if (!named)
    return fail(schema->reader->connection, "no such table: %s", value_label(typed, &label));
  TRY(keep_tables_of(schema, listing, named->database));
  *table = row_schema_table(schema, named->table.name);
  return SQLITE_OK;
}

int row_schema_open(RowSchema *schema, Connection *connection, PoolStorage pools,
                    const Value *typed, const Table **table) {
  *schema = (RowSchema){.reader = memory_zeroed(1, sizeof(SchemaReader))};
  if (!schema->reader) return SQLITE_NOMEM;
  *schema->reader = (SchemaReader){connection, pools};
  TableListing listing = {0};
  int rc = list_all_tables(schema, &listing);
  if (rc == SQLITE_OK) rc = keep_database_of(schema, &listing, typed, table);
  sqlite3_free(listing.at);
  return rc;
}

void row_schema_clear(RowSchema *schema) {
  if (schema->reader) arena_clear(&schema->reader->arena);
  sqlite3_free(schema->reader);
  *schema = (RowSchema){0};
}

int row_schema_refuse_changed(const RowSchema *schema, const Table *table) {
  return fail(schema->reader->connection, "%s changed while its schema was being read",
              table->name);
}
