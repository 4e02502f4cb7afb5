/* Reads the columns, the keys and the unique indexes of one table. */
#include "base/memory.h"
#include "rows/schema/reader.h"

enum { HIDDEN_IN_VIRTUAL_TABLE = 1 }; /* in PRAGMA table_xinfo; higher numbers are generated */

/* The rules of "Determination Of Column Affinity" in SQLite's manual. */
static ColumnAffinity affinity_of_type(const char *type, bool strict) {
  static const struct {
    const char *pattern;
    ColumnAffinity affinity;
  } rules[] = {{"%INT%", PREFERS_NUMBER}, {"%CHAR%", PREFERS_TEXT}, {"%CLOB%", PREFERS_TEXT},
               {"%TEXT%", PREFERS_TEXT},  {"", PREFERS_NOTHING},    {"%BLOB%", PREFERS_NOTHING},
               {"%REAL%", PREFERS_REAL},  {"%FLOA%", PREFERS_REAL}, {"%DOUB%", PREFERS_REAL}};
  for (int i = 0; i < COUNT_OF(rules); i++) {
    if (sqlite3_strlike(rules[i].pattern, type, 0) == 0) return rules[i].affinity;
  }
  return strict ? PREFERS_NOTHING : PREFERS_NUMBER;
}

const TableColumn *table_column_named(const Table *table, const char *name) {
  for (int i = 0; i < table->column_count; i++) {
    if (sqlite3_stricmp(table->columns[i].name, name) == 0) return &table->columns[i];
  }
  return NULL;
}

/* SPARE is room for one more column, after the declared ones. */
static int list_table_columns(const RowSchema *schema, Table *table, TableColumn **spare) {
  struct {
    TableColumn *at;
    int count, capacity;
  } columns = {0};
  sqlite3_stmt *stmt;
  int rc = pragma_open(schema, "table_xinfo", table->name, &stmt);
  while (statement_next(schema->reader->connection, stmt, &rc)) {
    if (sqlite3_column_int(stmt, 6) == HIDDEN_IN_VIRTUAL_TABLE) continue;
    rc = ARRAY_RESERVE(&columns);
    if (rc != SQLITE_OK) break;
    const char *type = pragma_text(schema, stmt, 2), *default_sql = pragma_text(schema, stmt, 4);
    columns.at[columns.count] =
        (TableColumn){.name = pragma_text(schema, stmt, 1),
                      .number = columns.count,
                      .affinity = affinity_of_type(type, table->strict),
                      .default_sql = default_sql,
                      .not_null = sqlite3_column_int(stmt, 3),
                      .has_default = *default_sql && sqlite3_stricmp(default_sql, "NULL") != 0,
                      .default_varies = sqlite3_strglob("*(*)*", default_sql) == 0,
                      .generated = sqlite3_column_int(stmt, 6),
                      .declared_blob = sqlite3_stricmp(type, "BLOB") == 0,
                      .in_key = sqlite3_column_int(stmt, 5)};
    columns.count++;
  }
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(&columns);
  TableColumn *kept = arena_own(&schema->reader->arena, columns.at);
  table->columns = kept;
  table->column_count = columns.count;
  TRY(pragma_close(schema, stmt, rc));
  *spare = &kept[columns.count];
  return SQLITE_OK;
}

/* Adds an index that has room for MOST columns. NULL without memory. */
static UniqueIndex *add_unique_index(const RowSchema *schema, Table *table, int most) {
  Arena *arena = &schema->reader->arena;
  UniqueIndex *unique = arena_zeroed(arena, 1, sizeof *unique);
  const TableColumn **columns = arena_zeroed(arena, most, sizeof *columns);
  if (!unique || !columns) return NULL;
  *unique = (UniqueIndex){.next = table->uniques, .columns = {.at = columns}};
  table->uniques = unique;
  return unique;
}

static int list_index_columns(const RowSchema *schema, const Table *table, UniqueIndex *unique) {
  ColumnSet *set = &unique->columns;
  set->collations = arena_zeroed(&schema->reader->arena, table->column_count, sizeof(char *));
  if (!set->collations) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = pragma_open(schema, "index_xinfo", unique->name, &stmt);
  /* The index's own columns come first. Those that follow only lead to the row. */
  while (statement_next(schema->reader->connection, stmt, &rc) && sqlite3_column_int(stmt, 5)) {
    int number = sqlite3_column_int(stmt, 1);
    if (number < 0 || number >= table->column_count) {
      unique->has_expression = true;
    } else if (column_position(set, &table->columns[number]) < 0) {
      set->collations[set->count] = pragma_text(schema, stmt, 4);
      set->at[set->count++] = &table->columns[number];
    }
  }
  return pragma_close(schema, stmt, rc);
}

static int mark_leading_column(const RowSchema *schema, const Table *table, const char *index) {
  sqlite3_stmt *stmt;
  int rc = pragma_open(schema, "index_xinfo", index, &stmt);
  if (statement_next(schema->reader->connection, stmt, &rc)) {
    int number = sqlite3_column_int(stmt, 1);
    if (number >= 0 && number < table->column_count)
      ((TableColumn *)table->columns)[number].leads_index = true;
  }
  return pragma_close(schema, stmt, rc);
}

static int list_table_indexes(const RowSchema *schema, Table *table) {
  sqlite3_stmt *stmt;
  int rc = pragma_open(schema, "index_list", table->name, &stmt);
  while (statement_next(schema->reader->connection, stmt, &rc)) {
    rc = mark_leading_column(schema, table, pragma_text(schema, stmt, 1));
    if (rc != SQLITE_OK || !sqlite3_column_int(stmt, 2)) continue;
    UniqueIndex *unique = add_unique_index(schema, table, table->column_count);
    if (!unique) break;
    unique->name = pragma_text(schema, stmt, 1);
    unique->partial = sqlite3_column_int(stmt, 4);
    rc = list_index_columns(schema, table, unique);
    if (strcmp(pragma_text(schema, stmt, 3), "pk") == 0) table->key = unique->columns;
  }
  return pragma_close(schema, stmt, rc);
}

/* A primary key that has no index is the rowid under another name. Failing that, SPARE is used. */
static int identify_rowid(const RowSchema *schema, Table *table, TableColumn *spare) {
  static const char *const names[] = {"rowid", "_rowid_", "oid"};
  const TableColumn *rowid = NULL;
  for (int i = 0; i < table->column_count && table->key.count == 0; i++) {
    if (table->columns[i].in_key) rowid = &table->columns[i];
  }
  for (int i = 0; i < COUNT_OF(names) && !rowid; i++) {
    if (table_column_named(table, names[i])) continue;
    *spare = (TableColumn){names[i], table->column_count++, PREFERS_NUMBER, .in_key = true};
    rowid = spare;
    table->has_hidden_rowid = true;
  }
  if (!rowid) {
    return fail(schema->reader->connection,
                "the columns of %s hide its rowid; rename rowid, _rowid_ or oid", table->name);
  }
  UniqueIndex *unique = add_unique_index(schema, table, 1);
  if (!unique) return SQLITE_NOMEM;
  unique->columns.at[unique->columns.count++] = rowid;
  table->identity = unique->columns;
  if (table->key.count == 0) table->key = unique->columns;
  return SQLITE_OK;
}

int row_schema_refuse_kind(const RowSchema *schema, const Table *table) {
  static const char *const other_kinds[] = {
      [TABLE_OF_SQLITE] = "one of SQLite's own tables",
      [TABLE_VIEW] = "a view; copy the row of the table beneath it",
      [TABLE_VIRTUAL] = "a virtual table; for an object of a pool, use deep_copy",
      [TABLE_SHADOW] = "the storage of a virtual table"};
  assert(table->kind != TABLE_ORDINARY);
  return fail(schema->reader->connection, "%s is %s", table->name, other_kinds[table->kind]);
}

int row_schema_read_columns(const RowSchema *schema, const Table *table) {
  assert(table == &schema->tables[table->number]);
  if (table->columns) return SQLITE_OK;
  if (table->kind == TABLE_VIRTUAL) {
    TRY(full_text_require_own_content(schema, table));
  } else if (table->kind != TABLE_ORDINARY) {
    return row_schema_refuse_kind(schema, table);
  }
  Table read = *table; /* so that a failure leaves TABLE unread, not half read */
  read.quoted_name = arena_format(&schema->reader->arena, "\"%w\"", table->name);
  read.may_store_pools = table_may_store_pools(schema, table);
  TableColumn *spare;
  TRY(list_table_columns(schema, &read, &spare));
  TRY(list_table_indexes(schema, &read));
  read.identity = read.key;
  if (!read.without_rowid) TRY(identify_rowid(schema, &read, spare));
  if (read.identity.count == 0) return row_schema_refuse_changed(schema, table);
  schema->reader->tables[table->number] = read;
  return SQLITE_OK;
}

bool table_is_unique_in(const Table *table, const ColumnSet *set) {
  for (const UniqueIndex *unique = table->uniques; unique; unique = unique->next) {
    bool covered = !unique->partial && !unique->has_expression;
    for (int i = 0; i < unique->columns.count; i++)
      covered &= column_position(set, unique->columns.at[i]) >= 0;
    if (covered) return true;
  }
  return false;
}

bool unique_hides_columns(const UniqueIndex *unique) {
  bool hides = unique->has_expression;
  for (int i = 0; i < unique->columns.count; i++)
    hides |= unique->columns.at[i]->generated;
  return hides;
}
