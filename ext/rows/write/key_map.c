#include "rows/write/key_map.h"

#include "base/memory.h"
#include "base/name.h"
#include "rows/select/keys.h"

/* One table's pairs, in the order of the originals. A tuple is the old key and then the new. */
typedef struct KeySection {
  const char *table;
  int first; /* the index of its first pair in the whole map */
  Tuples pairs;
} KeySection;

typedef struct KeyMap {
  CopyMap map;
  Connection *connection;
  Arena names;        /* the map outlasts the schema, so it has its own copies of them */
  const char *schema; /* the database of the originals */
  int pair_count, section_count;
  KeySection sections[]; /* for the tables that have rows to copy, in the writer's order */
} KeyMap;

static int key_map_count(const CopyMap *map) {
  return ((const KeyMap *)map)->pair_count;
}

static int key_map_read(const CopyMap *base, int index, CopyPair *pair) {
  const KeyMap *map = (const KeyMap *)base;
  const KeySection *section = map->sections;
  while (index >= section->first + section->pairs.count)
    section++;
  const Value *keys = section->pairs.at[index - section->first];
  int width = section->pairs.key_width;
  *pair = (CopyPair){section->table};
  if (keys[width].type == VALUE_ABSENT) return SQLITE_OK;
  TRY(key_format(map->connection, keys, width, &pair->original));
  int rc = key_format(map->connection, keys + width, width, &pair->made);
  if (rc != SQLITE_OK) value_clear(&pair->original);
  return rc;
}

/* Gives VALUE the type of MODEL, if a column of that type would: '7' for 7, or 7 for '7'. */
static int convert_like(Tuples *keeper, const Value *model, Value *value) {
  i64 whole;
  ValueLabel digits;
  if (value->type == model->type || !value_whole_number(value, &whole)) return SQLITE_OK;
  *value = value_integer(whole);
  if (model->type == SQLITE_FLOAT) *value = (Value){.type = SQLITE_FLOAT, .real = (double)whole};
  if (model->type != SQLITE_TEXT) return SQLITE_OK;
  *value = value_text(value_label(value, &digits));
  return tuples_keep(keeper, value);
}

static int key_section_find(Connection *connection, Tuples *pairs, const Value *typed, int *index) {
  if (pairs->key_width == 1) {
    TRY(tuples_find(pairs, typed, index));
    if (*index >= 0 || typed->type == pairs->at[0]->type) return SQLITE_OK;
  }
  Tuples parsed = {pairs->key_width, pairs->key_width};
  *index = -1;
  int rc = key_parse(connection, typed, &parsed);
  if (rc == SQLITE_OK) rc = tuples_find(pairs, parsed.at[0], index);
  for (int i = 0; rc == SQLITE_OK && i < parsed.width; i++)
    rc = convert_like(&parsed, &pairs->at[0][i], &parsed.at[0][i]);
  if (rc == SQLITE_OK && *index < 0) rc = tuples_find(pairs, parsed.at[0], index);
  tuples_clear(&parsed);
  return rc;
}

static bool key_section_is(const KeyMap *map, const KeySection *section, const char *source) {
  int size = (int)strlen(source);
  return name_matches(section->table, source, size) ||
         name_matches_qualified(map->schema, section->table, source, size);
}

static int key_map_find(CopyMap *base, const char *source, const Value *original, int from,
                        int *index) {
  KeyMap *map = (KeyMap *)base;
  *index = -1;
  for (KeySection *section = map->sections; section < map->sections + map->section_count;
       section++) {
    if (section->first + section->pairs.count <= from) continue;
    if (source && !key_section_is(map, section, source)) continue;
    /* With no table named, what cannot be a composite key is no mistake: it is another table's. */
    if (!source && section->pairs.key_width > 1 && original->type != SQLITE_TEXT) continue;
    int found, rc = key_section_find(map->connection, &section->pairs, original, &found);
    if (rc == SQLITE_ERROR && !source) {
      error_clear(map->connection);
      continue;
    }
    TRY(rc);
    if (found < 0 || section->first + found < from) continue;
    *index = section->first + found;
    break;
  }
  return SQLITE_OK;
}

static bool key_map_knows(const CopyMap *base, const char *source) {
  const KeyMap *map = (const KeyMap *)base;
  for (int i = 0; i < map->section_count; i++) {
    if (key_section_is(map, &map->sections[i], source)) return true;
  }
  return false;
}

static void key_map_free(CopyMap *base) {
  KeyMap *map = (KeyMap *)base;
  for (int i = 0; i < map->section_count; i++)
    tuples_clear(&map->sections[i].pairs);
  arena_clear(&map->names);
  sqlite3_free(map);
}

static int key_map_add_section(KeyMap *map, RowWriter *writer, WrittenTable *table) {
  const WrittenColumns *key = &table->key;
  const char **collations = table->table->key.collations;
  table->map_section = map->section_count++;
  KeySection *section = &map->sections[table->map_section];
  *section = (KeySection){arena_format(&map->names, "%s", table->table->name),
                          map->pair_count,
                          {.key_width = key->count, .width = 2 * key->count}};
  for (int i = 0; collations && i < key->count && i < 64; i++)
    section->pairs.nocase |= (uint64_t)(sqlite3_stricmp(collations[i], "NOCASE") == 0) << i;
  Value *pair = arena_zeroed(&writer->arena, section->pairs.width, sizeof *pair);
  if (!pair) return SQLITE_NOMEM;
  for (int i = 0; i < rows_to_copy(table)->count; i++) {
    for (int j = 0; j < key->count; j++)
      pair[j] = *original_value(table, rows_to_copy(table)->at[i], key->at[j]);
    TRY(tuples_append(&section->pairs, pair));
  }
  map->pair_count += section->pairs.count;
  return SQLITE_OK;
}

int key_map_start(RowWriter *writer, const char *source_schema) {
  static const CopyMapMethods methods = {key_map_count, key_map_read, key_map_find,
                                         key_map_knows, key_map_free, .of_rows = true};
  size_t tables = (size_t)(writer->tables_end - writer->tables);
  KeyMap *map = memory_zeroed(1, sizeof *map + tables * sizeof(KeySection));
  if (!map) return SQLITE_NOMEM;
  writer->map = &map->map;
  map->map = (CopyMap){&methods, .references = 1, .running = true};
  map->connection = writer->connection;
  map->schema = arena_format(&map->names, "%s", source_schema);
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (rows_to_copy(table)->count > 0) TRY(key_map_add_section(map, writer, table));
  }
  return arena_status(&map->names);
}

int key_map_record(RowWriter *writer, const WrittenTable *table, int row) {
  assert(writer->map->running);
  const WrittenColumns *key = &table->key;
  Tuples *pairs = &((KeyMap *)writer->map)->sections[table->map_section].pairs;
  Value *made = pairs->at[table->originals->rows.at[row].position] + key->count;
  for (int i = 0; i < key->count; i++) {
    if (copied_value(table, row, key->at[i])->type == VALUE_ABSENT) return SQLITE_OK;
  }
  for (int i = 0; i < key->count; i++) {
    made[i] = *copied_value(table, row, key->at[i]);
    TRY(tuples_keep(pairs, &made[i]));
  }
  return SQLITE_OK;
}
