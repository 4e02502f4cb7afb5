/* Reads "map" and "match", the options about rows that are there already. */
#include "base/memory.h"
#include "rows/rules/readers.h"

typedef struct MappedRowReader {
  RowRules *rules;
  TableRules *table;
  Tuples keys; /* of the pair that is being read */
} MappedRowReader;

static int read_pair_key(void *context, const JsonMember *member) {
  MappedRowReader *reader = context;
  return option_read_key(reader->rules->connection, member, &reader->keys);
}

static int append_mapped_pair(MappedRowReader *reader) {
  Value *pair = memory_zeroed(reader->table->map.width, sizeof *pair);
  if (!pair) return SQLITE_NOMEM;
  tuples_read(&reader->keys, 0, pair);
  tuples_read(&reader->keys, 1, pair + reader->keys.width);
  int rc = tuples_append(&reader->table->map, pair);
  sqlite3_free(pair);
  return rc;
}

/* MEMBER is an element [original, counterpart] of an array, or a member of an object. */
static int read_mapped_pair(void *context, const JsonMember *member) {
  MappedRowReader *reader = context;
  Connection *connection = reader->rules->connection;
  tuples_clear(&reader->keys);
  if (member->key.type == SQLITE_TEXT) {
    TRY(read_pair_key(reader, &(JsonMember){.value = member->key}));
    TRY(read_pair_key(reader, member));
  } else if (member->kind == JSON_ARRAY) {
    TRY(json_visit_list(connection, member, read_pair_key, reader));
  }
  if (reader->keys.count == 2) return append_mapped_pair(reader);
  ValueLabel label;
  return fail(connection, "%s takes pairs of keys, as in [[1, 2]], and %s is not one",
              reader->table->table->name, value_label(&member->value, &label));
}

int option_read_map(void *context, const JsonMember *member) {
  MappedRowReader reader = {context};
  Connection *connection = reader.rules->connection;
  TRY(label_parse_table(reader.rules, &member->key, &reader.table));
  const Table *table = reader.table->table;
  if (reader.table->map.width > 0) return fail(connection, "%s is given twice", table->name);
  reader.keys = (Tuples){table->key.count, table->key.count};
  reader.table->map = (Tuples){table->key.count, 2 * table->key.count};
  int rc =
      json_visit_member(connection, member, member->kind == JSON_OBJECT ? JSON_OBJECT : JSON_ARRAY,
                        table->name, read_mapped_pair, &reader);
  tuples_clear(&reader.keys);
  return rc;
}

int option_read_match(void *context, const JsonMember *member) {
  RowRules *rules = context;
  bool is_boolean = member->kind == JSON_BOOLEAN;
  if (label_is_wildcard(&member->key)) {
    rules->matches_all = is_boolean && member->value.integer;
    return is_boolean ? SQLITE_OK : fail(rules->connection, "\"*\" takes true or false");
  }
  TableRules *table;
  TRY(label_parse_table(rules, &member->key, &table));
  const char *name = table->table->name;
  if (table->match != MATCH_UNSAID) return fail(rules->connection, "%s is given twice", name);
  if (is_boolean || value_is_null(&member->value)) {
    table->match = is_boolean && member->value.integer ? MATCH_BY_UNIQUE_KEYS : MATCH_NEVER;
    return SQLITE_OK;
  }
  table->match = MATCH_BY_COLUMNS;
  if (member->kind == JSON_ARRAY || (member->value.type == SQLITE_TEXT && !member->value.json))
    TRY(label_parse_columns(rules, table->table, member, &table->match_columns));
  if (table->match_columns.count > 0) return SQLITE_OK;
  ValueLabel label;
  return fail(rules->connection, "%s takes true or an array of its columns, not %s", name,
              value_label(&member->value, &label));
}
