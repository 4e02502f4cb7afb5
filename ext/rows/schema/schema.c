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

static TableKind listed_table_kind(const char *name, const char *type) {
  if (sqlite3_strnicmp(name, "sqlite_", 7) == 0) return TABLE_OF_SQLITE;
  if (strcmp(type, "view") == 0) return TABLE_VIEW;
  if (strcmp(type, "shadow") == 0) return TABLE_SHADOW;
  return strcmp(type, "table") == 0 ? TABLE_ORDINARY : TABLE_VIRTUAL;
}

static int compare_table_names(const void *a, const void *b) {
  return sqlite3_stricmp(((const Table *)a)->name, ((const Table *)b)->name);
}

int schema_list_tables(RowSchema *schema) {
  Connection *connection = schema->reader->connection;
  struct {
    Table *at;
    int count, capacity;
  } tables = {0};
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "PRAGMA \"%w\".table_list", schema->name);
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(&tables);
  while (statement_next(connection, stmt, &rc)) {
    const char *name = pragma_text(schema, stmt, 1);
    assert(tables.at);
    tables.at[tables.count++] =
        (Table){.name = name,
                .connection = connection,
                .kind = listed_table_kind(name, pragma_text(schema, stmt, 2)),
                .without_rowid = sqlite3_column_int(stmt, 4),
                .strict = sqlite3_column_int(stmt, 5)};
    rc = ARRAY_RESERVE(&tables);
  }
  schema->tables = schema->reader->tables = arena_own(&schema->reader->arena, tables.at);
  TRY(pragma_close(schema, stmt, rc));
  schema->table_count = tables.count;
  qsort(schema->reader->tables, (size_t)tables.count, sizeof(Table), compare_table_names);
  for (int i = 0; i < tables.count; i++)
    schema->reader->tables[i].number = i;
  schema->has_sequences = row_schema_table(schema, "sqlite_sequence") != NULL;
  return SQLITE_OK;
}

static int compare_name_to_table(const void *name, const void *table) {
  const Value *text = name;
  const char *other = ((const Table *)table)->name;
  int order = sqlite3_strnicmp(text->bytes, other, text->size);
  return order != 0 ? order : text->size - (int)strlen(other);
}

static const Table *table_spelt(const RowSchema *schema, const char *name, int size) {
  return bsearch(&(Value){.size = size, .bytes = name}, schema->tables, (size_t)schema->table_count,
                 sizeof(Table), compare_name_to_table);
}

const Table *row_schema_table(const RowSchema *schema, const char *name) {
  return table_spelt(schema, name, (int)strlen(name));
}

const Table *schema_bare_table(const RowSchema *schema, const char *typed, int size) {
  const Table *table = table_spelt(schema, typed, size);
  if (table || size == 0) return table;
  if (*typed != ' ' && typed[size - 1] != ' ' && !name_closing_quote(*typed)) return NULL;
  for (table = schema->tables; table < schema->tables + schema->table_count; table++) {
    if (name_matches(table->name, typed, size)) return table;
  }
  return NULL;
}

const Table *row_schema_typed_table(const RowSchema *schema, const char *typed, int size) {
  const Table *table = schema_bare_table(schema, typed, size);
  for (int dot = 0; !table && dot < size; dot++) {
    if (typed[dot] == '.' && name_matches(schema->name, typed, dot))
      table = schema_bare_table(schema, typed + dot + 1, size - dot - 1);
  }
  return table;
}

int row_schema_refuse_changed(const RowSchema *schema, const Table *table) {
  return fail(schema->reader->connection, "%s changed while its schema was being read",
              table->name);
}
