#include "rows/discover.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/name.h"

/* A copy of a text column that lasts as long as JOB; "" for NULL, or if the arena has failed. */
static const char *pragma_text(RowJob *job, sqlite3_stmt *stmt, int column) {
  if (sqlite3_column_type(stmt, column) == SQLITE_NULL) return "";
  const unsigned char *text = sqlite3_column_text(stmt, column);
  const char *copy = arena_own(&job->arena, text ? sqlite3_mprintf("%s", text) : NULL);
  return copy ? copy : "";
}

static int pragma_open(RowJob *job, const char *pragma, const char *name, sqlite3_stmt **stmt) {
  return statement_prepare(job->connection, stmt, "PRAGMA \"%w\".%s(%Q)", job->schema, pragma,
                           name);
}

static int pragma_close(RowJob *job, sqlite3_stmt *stmt, int rc) {
  sqlite3_finalize(stmt);
  return rc == SQLITE_OK ? arena_status(&job->arena) : rc;
}

static int column_set_allocate(RowJob *job, ColumnSet *set, int most) {
  *set = (ColumnSet){0, arena_zeroed(&job->arena, most, sizeof *set->at)};
  return set->at ? SQLITE_OK : SQLITE_NOMEM;
}

typedef struct ListedTable {
  const char *schema, *name, *kind;
  bool without_rowid, strict;
  const char *type;
} ListedTable;

typedef struct TableListing {
  ListedTable *at;
  int count, capacity;
} TableListing;

static const char *unusual_kind(const char *name, const char *type) {
  if (sqlite3_strnicmp(name, "sqlite_", 7) == 0) return "one of SQLite's own tables";
  if (strcmp(type, "view") == 0) return "a view; copy the row of the table beneath it";
  if (strcmp(type, "shadow") == 0) return "the storage of a virtual table";
  if (strcmp(type, "table") == 0) return NULL;
  return "a virtual table; for an object of a pool, use deep_copy";
}

static int list_all_tables(RowJob *job, TableListing *listing) {
  sqlite3_stmt *stmt;
  int rc = statement_prepare(job->connection, &stmt, "PRAGMA table_list");
  while (statement_next(job->connection, stmt, &rc)) {
    rc = ARRAY_RESERVE(listing);
    if (rc != SQLITE_OK) break;
    const char *name = pragma_text(job, stmt, 1);
    listing->at[listing->count++] = (ListedTable){pragma_text(job, stmt, 0),
                                                  name,
                                                  unusual_kind(name, pragma_text(job, stmt, 2)),
                                                  sqlite3_column_int(stmt, 4),
                                                  sqlite3_column_int(stmt, 5),
                                                  pragma_text(job, stmt, 2)};
  }
  return pragma_close(job, stmt, rc);
}

/* The listing has main, temp and then the attached schemas. SQL looks in temp first. */
static const ListedTable *listed_table_named(const TableListing *listing, const Value *typed) {
  const ListedTable *bare = NULL, *qualified = NULL;
  for (int i = 0; i < listing->count; i++) {
    const ListedTable *table = &listing->at[i];
    if (name_matches_qualified(table->schema, table->name, typed->bytes, typed->size)) {
      qualified = table;
    }
    if (!name_matches(table->name, typed->bytes, typed->size)) continue;
    if (!bare || strcmp(table->schema, "temp") == 0) bare = table;
  }
  return bare ? bare : qualified;
}

static int compare_table_names(const void *a, const void *b) {
  return sqlite3_stricmp(((const Table *)a)->name, ((const Table *)b)->name);
}

static Table *table_called(const RowJob *job, const char *name) {
  return bsearch(&(Table){name}, job->tables, (size_t)job->table_count, sizeof(Table),
                 compare_table_names);
}

static int adopt_schema(RowJob *job, const TableListing *listing, const Value *typed) {
  ValueLabel label;
  const ListedTable *root = typed->type == SQLITE_TEXT ? listed_table_named(listing, typed) : NULL;
  if (!root) return fail(job->connection, "no such table: %s", value_label(typed, &label));
  job->schema = root->schema;
  job->tables = arena_zeroed(&job->arena, listing->count, sizeof *job->tables);
  if (!job->tables) return SQLITE_NOMEM;
  for (int i = 0; i < listing->count; i++) {
    const ListedTable *table = &listing->at[i];
    if (strcmp(table->schema, job->schema) != 0) continue;
    job->tables[job->table_count++] = (Table){table->name,
                                              table->kind,
                                              table->without_rowid,
                                              table->strict,
                                              strcmp(table->type, "virtual") == 0,
                                              strcmp(table->type, "shadow") == 0};
  }
  qsort(job->tables, (size_t)job->table_count, sizeof(Table), compare_table_names);
  job->root = table_called(job, root->name);
  job->has_sequences = table_called(job, "sqlite_sequence") != NULL;
  return SQLITE_OK;
}

int discover_root(RowJob *job, const Value *typed) {
  TableListing listing = {0};
  int rc = list_all_tables(job, &listing);
  if (rc == SQLITE_OK) rc = adopt_schema(job, &listing, typed);
  sqlite3_free(listing.at);
  return rc == SQLITE_OK ? discover_table(job, job->root) : rc;
}

int discover_add_link(RowJob *job, Table *child, Table *parent, int width, TableLink **link) {
  const char **names = arena_zeroed(&job->arena, 2 * (i64)width, sizeof *names);
  *link = arena_zeroed(&job->arena, 1, sizeof **link);
  if (!names || !*link) return SQLITE_NOMEM;
  **link = (TableLink){.child = child, .parent = parent, .width = width};
  (*link)->from_names = names;
  (*link)->to_names = names + width;
  TableLink **end = &child->links;
  while (*end)
    end = &(*end)->sibling;
  *end = *job->links_end = *link;
  job->links_end = &(*link)->next;
  return SQLITE_OK;
}

/* A row of PRAGMA foreign_key_list. */
typedef struct ListedLinkColumn {
  int position;
  const char *parent, *from, *to, *on_delete;
} ListedLinkColumn;

static int add_declared_link(RowJob *job, Table *child, const ListedLinkColumn *columns,
                             int width) {
  Table *parent = table_called(job, columns->parent);
  TableLink *link;
  TRY(discover_add_link(job, child, parent && !parent->kind ? parent : NULL, width, &link));
  link->declared = true;
  if (strcmp(columns->on_delete, "CASCADE") == 0) link->on_delete = LINK_FOLLOW;
  if (strncmp(columns->on_delete, "SET ", 4) == 0) link->on_delete = LINK_SKIP;
  for (int i = 0; i < width; i++) {
    link->from_names[i] = columns[i].from;
    link->to_names[i] = columns[i].to;
  }
  if (!columns->to) link->to_names = NULL;
  return child->loaded ? discover_link_start(job, link) : SQLITE_OK;
}

static int list_declared_links(RowJob *job, Table *child) {
  struct {
    ListedLinkColumn *at;
    int count, capacity;
  } listed = {0};
  sqlite3_stmt *stmt;
  int rc = pragma_open(job, "foreign_key_list", child->name, &stmt);
  while (statement_next(job->connection, stmt, &rc)) {
    rc = ARRAY_RESERVE(&listed);
    if (rc != SQLITE_OK) break;
    bool implicit = sqlite3_column_type(stmt, 4) == SQLITE_NULL;
    listed.at[listed.count++] = (ListedLinkColumn){
        sqlite3_column_int(stmt, 1), pragma_text(job, stmt, 2), pragma_text(job, stmt, 3),
        implicit ? NULL : pragma_text(job, stmt, 4), pragma_text(job, stmt, 6)};
  }
  rc = pragma_close(job, stmt, rc);
  /* The pragma lists the last declared first. */
  for (int end = listed.count; rc == SQLITE_OK && end > 0;) {
    int width = listed.at[end - 1].position + 1;
    end -= width;
    rc = add_declared_link(job, child, &listed.at[end], width);
  }
  sqlite3_free(listed.at);
  return rc;
}

static int note_triggers(RowJob *job, const char *schema) {
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(job->connection, &stmt,
                        "SELECT tbl_name FROM \"%w\".sqlite_schema WHERE type = 'trigger'", schema);
  while (statement_next(job->connection, stmt, &rc)) {
    Table *table = table_called(job, pragma_text(job, stmt, 0));
    if (table) table->has_triggers = true;
  }
  return pragma_close(job, stmt, rc);
}

static bool is_named_after(const Table *table, const Table *owner) {
  int size = (int)strlen(owner->name);
  return sqlite3_strnicmp(table->name, owner->name, size) == 0 && table->name[size] == '_';
}

static bool has_marked_storage(const RowJob *job, const Table *owner) {
  for (int i = 0; i < job->table_count; i++) {
    if (job->tables[i].is_shadow && is_named_after(&job->tables[i], owner)) return true;
  }
  return false;
}

static bool has_foreign_keys(const RowJob *job, const Table *table) {
  for (const TableLink *link = job->links; link; link = link->next) {
    if (link->declared && (link->child == table || link->parent == table)) return true;
  }
  return false;
}

static int refuse_unmarked_storage(RowJob *job, const Table *table) {
  PoolClaim claim = POOLS_CLAIM_NOTHING;
  if (sqlite3_strnicmp(table->name, "copyext_", 8) == 0)
    TRY(job->find_claim(job->claim_context, job->schema, table->name, &claim));
  if (claim == POOLS_CLAIM_STORAGE)
    return fail(job->connection, "%s is one of copyext's own tables", table->name);
  for (const Table *owner = job->tables; owner < job->tables + job->table_count; owner++) {
    if (!owner->is_virtual || !is_named_after(table, owner) || has_marked_storage(job, owner))
      continue;
    TRY(job->find_claim(job->claim_context, job->schema, table->name, &claim));
    if (claim == POOLS_CLAIM_STORAGE)
      return fail(job->connection, "%s is the storage of a virtual table", table->name);
    TRY(job->find_claim(job->claim_context, job->schema, owner->name, &claim));
    if (claim == POOLS_CLAIM_POOL || has_foreign_keys(job, table)) continue;
    return fail(job->connection,
                "%s may be the storage of the virtual table %s; if it is not, load that table's"
                " extension before the first statement",
                table->name, owner->name);
  }
  return SQLITE_OK;
}

int discover_links(RowJob *job) {
  int enforced = 0;
  TRY(sqlite3_db_config(job->connection->db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &enforced));
  job->enforces_links = enforced;
  Ints utf16;
  TRY(statement_run(job->statements, SQL("SELECT CAST('a' AS BLOB) != x'61'"), NULL, &utf16));
  job->is_utf16 = utf16.at[0];
  job->links_end = &job->links;
  for (int i = 0; i < job->table_count; i++) {
    if (!job->tables[i].kind) TRY(list_declared_links(job, &job->tables[i]));
  }
  TRY(refuse_unmarked_storage(job, job->root));
  TRY(note_triggers(job, job->schema));
  return note_triggers(job, "temp");
}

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

static TableColumn *column_called(const Table *table, const char *name) {
  for (int i = 0; i < table->column_count; i++) {
    if (sqlite3_stricmp(table->columns[i].name, name) == 0) return &table->columns[i];
  }
  return NULL;
}

static int list_table_columns(RowJob *job, Table *table) {
  struct {
    TableColumn *at;
    int count, capacity;
  } columns = {0};
  sqlite3_stmt *stmt;
  int rc = pragma_open(job, "table_xinfo", table->name, &stmt);
  while (statement_next(job->connection, stmt, &rc)) {
    rc = ARRAY_RESERVE(&columns);
    if (rc != SQLITE_OK) break;
    const char *type = pragma_text(job, stmt, 2), *fallback = pragma_text(job, stmt, 4);
    columns.at[columns.count++] =
        (TableColumn){.name = pragma_text(job, stmt, 1),
                      .affinity = affinity_of_type(type, table->strict),
                      .not_null = sqlite3_column_int(stmt, 3),
                      .has_default = *fallback && sqlite3_stricmp(fallback, "NULL") != 0,
                      .default_varies = sqlite3_strglob("*(*)*", fallback) == 0,
                      .generated = sqlite3_column_int(stmt, 6),
                      .declared_blob = sqlite3_stricmp(type, "BLOB") == 0,
                      .in_key = sqlite3_column_int(stmt, 5)};
  }
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(&columns); /* for the rowid */
  table->columns = arena_own(&job->arena, columns.at);
  table->column_count = columns.count;
  return pragma_close(job, stmt, rc);
}

static UniqueIndex *add_unique_key(RowJob *job, Table *table) {
  UniqueIndex *unique = arena_zeroed(&job->arena, 1, sizeof *unique);
  if (!unique) return NULL;
  unique->next = table->uniques;
  return table->uniques = unique;
}

static int list_index_columns(RowJob *job, Table *table, UniqueIndex *unique) {
  ColumnSet *set = &unique->columns;
  TRY(column_set_allocate(job, set, table->column_count));
  set->collations = arena_zeroed(&job->arena, table->column_count, sizeof *set->collations);
  if (!set->collations) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = pragma_open(job, "index_xinfo", unique->name, &stmt);
  while (statement_next(job->connection, stmt, &rc) && sqlite3_column_int(stmt, 5)) {
    int number = sqlite3_column_int(stmt, 1);
    if (number < 0 || number >= table->column_count) {
      unique->has_expression = true;
    } else if (column_position(set, &table->columns[number]) < 0) {
      set->collations[set->count] = pragma_text(job, stmt, 4);
      set->at[set->count++] = &table->columns[number];
    }
  }
  return pragma_close(job, stmt, rc);
}

static int list_unique_keys(RowJob *job, Table *table) {
  sqlite3_stmt *stmt;
  int rc = pragma_open(job, "index_list", table->name, &stmt);
  while (statement_next(job->connection, stmt, &rc)) {
    if (!sqlite3_column_int(stmt, 2)) continue;
    UniqueIndex *unique = add_unique_key(job, table);
    if (!unique) break;
    unique->name = pragma_text(job, stmt, 1);
    unique->partial = sqlite3_column_int(stmt, 4);
    rc = list_index_columns(job, table, unique);
    if (strcmp(pragma_text(job, stmt, 3), "pk") == 0) table->key = unique->columns;
  }
  return pragma_close(job, stmt, rc);
}

/* A primary key that has no index is the rowid under another name. */
static int identify_rowid(RowJob *job, Table *table) {
  static const char *const names[] = {"rowid", "_rowid_", "oid"};
  TableColumn *rowid = NULL;
  for (int i = 0; i < table->column_count && table->key.count == 0; i++) {
    if (table->columns[i].in_key) rowid = &table->columns[i];
  }
  for (int i = 0; i < COUNT_OF(names) && !rowid; i++) {
    if (column_called(table, names[i])) continue;
    rowid = &table->columns[table->column_count++];
    *rowid = (TableColumn){names[i], PREFERS_NUMBER, .in_key = true};
  }
  if (!rowid) {
    return fail(job->connection, "the columns of %s hide its rowid; rename rowid, _rowid_ or oid",
                table->name);
  }
  UniqueIndex *unique = add_unique_key(job, table);
  if (!unique) return SQLITE_NOMEM;
  TRY(column_set_allocate(job, &unique->columns, 1));
  unique->columns.at[unique->columns.count++] = rowid;
  table->identity = unique->columns;
  if (table->key.count == 0) table->key = unique->columns;
  return SQLITE_OK;
}

static int refuse_changed_table(RowJob *job, const Table *table) {
  return fail(job->connection, "%s changed while its schema was being read", table->name);
}

int discover_table(RowJob *job, Table *table) {
  if (table->loaded) return SQLITE_OK;
  if (table->kind) return fail(job->connection, "%s is %s", table->name, table->kind);
  if (job->links_end) TRY(refuse_unmarked_storage(job, table));
  TRY(list_table_columns(job, table));
  TRY(list_unique_keys(job, table));
  table->identity = table->key;
  if (!table->without_rowid) TRY(identify_rowid(job, table));
  if (table->identity.count == 0) return refuse_changed_table(job, table);
  table->rows.key_width = table->identity.count;
  table->rows.width = table->identity.count + table->column_count;
  table->loaded = true;
  for (TableLink *link = table->links; link; link = link->sibling)
    TRY(discover_link_start(job, link));
  return SQLITE_OK;
}

int discover_link_start(RowJob *job, TableLink *link) {
  TRY(column_set_allocate(job, &link->from, link->width));
  for (int i = 0; i < link->width; i++) {
    TableColumn *column = column_called(link->child, link->from_names[i]);
    if (!column) return refuse_changed_table(job, link->child);
    column->linked = true;
    column->foreign_keys += link->declared;
    link->from.at[link->from.count++] = column;
  }
  return SQLITE_OK;
}

static bool columns_are_unique(const Table *table, const ColumnSet *set) {
  for (const UniqueIndex *unique = table->uniques; unique; unique = unique->next) {
    bool covered = !unique->partial && !unique->has_expression;
    for (int i = 0; i < unique->columns.count; i++)
      covered &= column_position(set, unique->columns.at[i]) >= 0;
    if (covered) return true;
  }
  return false;
}

int discover_link_end(RowJob *job, TableLink *link) {
  Table *parent = link->parent;
  if (!parent || link->to.count > 0) return SQLITE_OK;
  TRY(discover_table(job, parent));
  ColumnSet to = parent->key;
  if (link->to_names) {
    TRY(column_set_allocate(job, &to, link->width));
    for (int i = 0; i < link->width; i++) {
      TableColumn *column = column_called(parent, link->to_names[i]);
      if (column) to.at[to.count++] = column;
    }
  }
  if (to.count == link->width && columns_are_unique(parent, &to)) link->to = to;
  return SQLITE_OK;
}
