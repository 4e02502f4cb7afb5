#include "rows/rules/roots.h"

#include "base/name.h"
#include "rows/rules/keys.h"
#include "rows/rules/readers.h"

/* Whether TYPED is "*" or "database.*". *DATABASE_SIZE is the size of that name, or -1. */
static bool names_every_table(const Value *typed, int *database_size) {
  const char *dot = strrchr(typed->bytes, '.');
  Value last = value_text(dot ? dot + 1 : typed->bytes);
  *database_size = dot ? (int)(dot - typed->bytes) : -1;
  return label_is_wildcard(&last);
}

typedef struct RootsOpener {
  RowSchemas *schemas;
  RowSchema **schema;
  const Table **table;
} RootsOpener;

/* The first entry decides the database. */
static int open_schema_of_entry(void *context, const JsonMember *member) {
  const RootsOpener *opener = context;
  Connection *connection = opener->schemas->connection;
  int size;
  if (*opener->schema) return SQLITE_OK;
  if (!names_every_table(&member->key, &size))
    return row_schema_open_for(opener->schemas, &member->key, opener->schema, opener->table);
  const char *database = size < 0 ? "main" : database_typed(connection, member->key.bytes, size);
  if (!database) return fail(connection, "no such database: %.*s", size, member->key.bytes);
  return row_schema_open(opener->schemas, database, opener->schema, NULL);
}

int roots_open_schema(RowSchemas *schemas, const Value *roots, RowSchema **schema,
                      const Table **table) {
  *schema = NULL;
  *table = NULL;
  JsonKind kind;
  ValueLabel label;
  int rc = json_kind(schemas->connection, roots, "the roots", &kind);
  bool has_brace = value_has_bytes(roots) && memchr(roots->bytes, '{', (size_t)roots->size);
  if ((rc == SQLITE_ERROR && !has_brace) || (rc == SQLITE_OK && kind != JSON_OBJECT)) {
    return fail(schemas->connection,
                "the roots must be a JSON object from tables to keys, such as {\"project\": 7},"
                " not %s",
                value_label(roots, &label));
  }
  TRY(rc);
  TRY(json_visit(schemas->connection, roots, JSON_OBJECT, "the roots", open_schema_of_entry,
                 &(RootsOpener){schemas, schema, table}));
  return *schema ? SQLITE_OK : row_schema_open(schemas, "main", schema, NULL);
}

static int add_root_rows(RowRules *rules, TableRules *table, RootRows **added) {
  if (table->table->kind != TABLE_ORDINARY)
    return row_schema_refuse_kind(rules->schema, table->table);
  TRY(rules_open_table(rules, table));
  RootRows **place = &rules->roots;
  while (*place)
    place = &(*place)->next;
  *added = *place = arena_zeroed(&rules->arena, 1, sizeof **place);
  if (!*added) return SQLITE_NOMEM;
  int width = table->table->key.count;
  **added = (RootRows){.table = table, .keys = {width, width}};
  table->has_roots = true;
  if (!rules->root) rules->root = table;
  return SQLITE_OK;
}

static int add_whole_table(RowRules *rules, TableRules *table) {
  RootRows *roots;
  TRY(add_root_rows(rules, table, &roots));
  table->has_only_roots = true;
  roots->filter = option_new_filter(rules, table->table);
  return arena_status(&rules->arena);
}

static int add_every_table(RowRules *rules) {
  const RowSchema *schema = rules->schema;
  for (const Table *table = schema->tables; table < schema->tables + schema->table_count; table++) {
    bool is_storage;
    if (table->kind != TABLE_ORDINARY) continue;
    TRY(row_schema_stores_pools(schema, table, &is_storage));
    if (is_storage) continue;
    TableRules *whole = rules_table(rules, table);
    TRY(whole ? add_whole_table(rules, whole) : SQLITE_NOMEM);
  }
  return SQLITE_OK;
}

static int find_root_table(RowRules *rules, const Value *typed, TableRules **table) {
  const Table *named = row_schema_typed_table(rules->schema, typed->bytes, typed->size);
  ValueLabel label;
  if (!named) {
    return fail(rules->connection, "%s has no table %s, and all the roots must be of one database",
                rules->schema->name, value_label(typed, &label));
  }
  *table = rules_table(rules, named);
  return arena_status(&rules->arena);
}

typedef struct RootKeyReader {
  Connection *connection;
  RootRows *roots;
  bool is_one_key; /* the array holds the values of one composite key, and no keys */
} RootKeyReader;

static int read_root_key(void *context, const JsonMember *member) {
  RootKeyReader *reader = context;
  Tuples *keys = &reader->roots->keys;
  if (member->key.type == SQLITE_INTEGER && member->key.integer == 0)
    reader->is_one_key = keys->width > 1 && member->kind != JSON_ARRAY;
  if (reader->is_one_key || value_is_null(&member->value)) return SQLITE_OK;
  return option_read_key(reader->connection, member, keys);
}

static int read_root_object(RowRules *rules, const JsonMember *member, RootRows *roots) {
  static const JsonKey keys[] = {{"where"}, {"$blob"}, {0}};
  const Table *table = roots->table->table;
  JsonKeyValues given = {keys};
  int rc = json_keys_collect(rules->connection, member, table->name, &given);
  bool has_where = given.at[0].value.type != VALUE_ABSENT;
  bool has_blob = given.at[1].value.type != VALUE_ABSENT;
  ValueLabel label;
  if (rc == SQLITE_OK && (has_where == has_blob || given.refused_key.type != VALUE_ABSENT)) {
    rc = fail(rules->connection, "%s takes keys, true or {\"where\": ...}, not %s", table->name,
              value_label(&member->value, &label));
  }
  if (rc == SQLITE_OK) {
    rc = has_where ? option_read_filter(rules, table, &given.at[0], &roots->filter)
                   : option_read_key(rules->connection, member, &roots->keys);
  }
  json_keys_clear(&given);
  return rc;
}

static int read_every_table_entry(RowRules *rules, const JsonMember *member, int database_size) {
  const char *typed = member->key.bytes;
  if (database_size >= 0 && !name_matches(rules->schema->name, typed, database_size)) {
    return fail(rules->connection, "all the roots must be of one database, and %s is not of %s",
                typed, rules->schema->name);
  }
  if (member->kind != JSON_BOOLEAN) return fail(rules->connection, "%s takes only true", typed);
  return member->value.integer ? add_every_table(rules) : SQLITE_OK;
}

static int read_roots_entry(void *context, const JsonMember *member) {
  RowRules *rules = context;
  int database_size;
  if (names_every_table(&member->key, &database_size))
    return read_every_table_entry(rules, member, database_size);
  TableRules *table;
  TRY(find_root_table(rules, &member->key, &table));
  if (member->kind == JSON_BOOLEAN)
    return member->value.integer ? add_whole_table(rules, table) : SQLITE_OK;
  RootKeyReader reader = {rules->connection};
  TRY(add_root_rows(rules, table, &reader.roots));
  table->has_roots_by_key |= member->kind != JSON_OBJECT;
  if (member->kind == JSON_OBJECT) return read_root_object(rules, member, reader.roots);
  TRY(json_visit_list(rules->connection, member, read_root_key, &reader));
  return reader.is_one_key ? option_read_key(rules->connection, member, &reader.roots->keys)
                           : SQLITE_OK;
}

int roots_read(RowRules *rules, const Value *roots) {
  int rc = json_visit(rules->connection, roots, JSON_OBJECT, "the roots", read_roots_entry, rules);
  if (rc == SQLITE_ERROR) error_prefix(rules->connection, rc, "the roots");
  return rc;
}

int roots_read_one(RowRules *rules, const Value *typed, const Value *key) {
  TableRules *table;
  RootRows *roots = NULL;
  TRY(find_root_table(rules, typed, &table));
  TRY(add_root_rows(rules, table, &roots));
  assert(roots);
  table->has_roots_by_key = true;
  return key_parse(rules->connection, key, &roots->keys);
}
