/* Reads what concerns a whole database: its foreign keys, its triggers and its encoding. */
#include "base/memory.h"
#include "base/token.h"
#include "rows/schema/reader.h"

/* A row of PRAGMA foreign_key_list: one column of a key. */
typedef struct ListedKeyColumn {
  int position;
  const char *parent, *from, *to, *on_delete;
} ListedKeyColumn;

typedef struct ForeignKeyList {
  ForeignKey *at;
  int count, capacity;
} ForeignKeyList;

static DeleteAction delete_action_named(const char *name) {
  if (strcmp(name, "CASCADE") == 0) return DELETE_CASCADES;
  return strncmp(name, "SET ", 4) == 0 ? DELETE_SETS_KEY : DELETE_IS_REFUSED;
}

static int add_foreign_key(const RowSchema *schema, const Table *child,
                           const ListedKeyColumn *columns, int width, ForeignKeyList *keys) {
  const char **names = arena_zeroed(&schema->reader->arena, 2 * (i64)width, sizeof *names);
  if (!names) return SQLITE_NOMEM;
  for (int i = 0; i < width; i++) {
    names[i] = columns[i].from;
    names[width + i] = columns[i].to;
  }
  const Table *parent = row_schema_table(schema, columns->parent);
  TRY(ARRAY_RESERVE(keys));
  keys->at[keys->count++] =
      (ForeignKey){.child = child,
                   .parent = parent && parent->kind == TABLE_ORDINARY ? parent : NULL,
                   .on_delete = delete_action_named(columns->on_delete),
                   .restricts = strcmp(columns->on_delete, "RESTRICT") == 0,
                   .sets_default = strcmp(columns->on_delete, "SET DEFAULT") == 0,
                   .width = width,
                   .from_names = names,
                   .to_names = columns->to ? names + width : NULL};
  return SQLITE_OK;
}

static int list_foreign_keys(const RowSchema *schema, const Table *child, ForeignKeyList *keys) {
  struct {
    ListedKeyColumn *at;
    int count, capacity;
  } listed = {0};
  sqlite3_stmt *stmt;
  int rc = pragma_open(schema, "foreign_key_list", child->name, &stmt);
  while (statement_next(schema->reader->connection, stmt, &rc)) {
    rc = ARRAY_RESERVE(&listed);
    if (rc != SQLITE_OK) break;
    bool to_primary_key = sqlite3_column_type(stmt, 4) == SQLITE_NULL;
    listed.at[listed.count++] = (ListedKeyColumn){
        sqlite3_column_int(stmt, 1), pragma_text(schema, stmt, 2), pragma_text(schema, stmt, 3),
        to_primary_key ? NULL : pragma_text(schema, stmt, 4), pragma_text(schema, stmt, 6)};
  }
  rc = pragma_close(schema, stmt, rc);
  /* The pragma starts with the key that was declared last. */
  for (int end = listed.count; rc == SQLITE_OK && end > 0;) {
    int width = listed.at[end - 1].position + 1;
    end -= width;
    rc = add_foreign_key(schema, child, &listed.at[end], width, keys);
  }
  sqlite3_free(listed.at);
  return rc;
}

/* Gives the schema and its tables the COUNT KEYS. */
static void attach_foreign_keys(RowSchema *schema, ForeignKey *keys, int count) {
  schema->foreign_keys = keys;
  schema->foreign_key_count = count;
  for (int i = count - 1; i >= 0; i--) {
    Table *child = &schema->reader->tables[keys[i].child->number];
    child->foreign_keys = &keys[i];
    child->foreign_key_count++;
    if (!keys[i].parent) continue;
    Table *parent = &schema->reader->tables[keys[i].parent->number];
    keys[i].sibling = parent->referring_keys;
    parent->referring_keys = &keys[i];
  }
}

static int read_foreign_keys(RowSchema *schema) {
  ForeignKeyList keys = {0};
  int rc = ARRAY_RESERVE(&keys);
  for (int i = 0; i < schema->table_count && rc == SQLITE_OK; i++) {
    if (schema->tables[i].kind == TABLE_ORDINARY)
      rc = list_foreign_keys(schema, &schema->tables[i], &keys);
  }
  if (rc != SQLITE_OK) {
    sqlite3_free(keys.at);
    return rc;
  }
  if (!arena_own(&schema->reader->arena, keys.at)) return SQLITE_NOMEM;
  attach_foreign_keys(schema, keys.at, keys.count);
  return SQLITE_OK;
}

/* Marks the tables of SCHEMA that follow an INTO in the text of a TRIGGER. */
static int mark_filled_tables(const RowSchema *schema, const char *trigger) {
  Arena names = {0};
  for (Token token = token_first(trigger); token.kind != TOKEN_END; token = token_after(token)) {
    if (!token_is(token, "INTO")) continue;
    token = token_skip_database(token_after(token));
    const char *name = token_is_name(token) ? token_unquote(token, &names) : NULL;
    const Table *table = name ? row_schema_table(schema, name) : NULL;
    if (table) schema->reader->tables[table->number].is_filled_by_trigger = true;
  }
  int rc = arena_status(&names);
  arena_clear(&names);
  return rc;
}

/* Marks the tables of SCHEMA that a trigger stored in DATABASE is named for, or fills. */
static int mark_tables_with_triggers(const RowSchema *schema, const char *database) {
  SchemaReader *reader = schema->reader;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      reader->connection, &stmt,
      "SELECT tbl_name, sql FROM \"%w\".sqlite_schema WHERE type = 'trigger'", database);
  while (statement_next(reader->connection, stmt, &rc)) {
    const Table *table = row_schema_table(schema, pragma_text(schema, stmt, 0));
    if (table) reader->tables[table->number].has_triggers = true;
    Value text;
    rc = value_view_column(stmt, 1, &text);
    if (rc == SQLITE_OK && text.type == SQLITE_TEXT) rc = mark_filled_tables(schema, text.bytes);
  }
  return pragma_close(schema, stmt, rc);
}

int row_schema_read_keys(RowSchema *schema) {
  if (schema->foreign_keys) return SQLITE_OK;
  TRY(mark_tables_with_triggers(schema, schema->name));
  TRY(mark_tables_with_triggers(schema, "temp"));
  Ints is_utf16;
  TRY(statement_run(schema->reader->connection->statements,
                    SQL("SELECT CAST('a' AS BLOB) != x'61'"), NULL, &is_utf16));
  schema->is_utf16 = is_utf16.at[0];
  return read_foreign_keys(schema);
}
