/*
** The map copies no key. The originals' are in the selection's `held` tuples and the copies' in the
** writer's `stored` ones, neither of which moves once the map has started.
**
** The rows that "map" names answer copy_of, but copy_map does not list them. So their indexes come
** after those of all the listed pairs.
*/
#include "rows/write/key_map.h"

#include "base/memory.h"
#include "base/name.h"
#include "rows/rules/keys.h"
#include "rows/write/remap.h"

/* The pairs of one table. */
typedef struct KeySection {
  const char *table;
  int first, first_mapped; /* the indexes of its first pair, and of its first mapped row */
  int mapped_count;
  int *positions, *slots; /* of each key column in `held`, and in `stored` or else -1 */
  Tuples keys; /* the originals' in `order`, then the mapped; empty until the first search */

  /* These are borrowed while the map is running, and its own afterwards. */
  Tuples held, stored;
  IndexList order;
  uint8_t *states;
} KeySection;

typedef struct KeyMap {
  CopyMap map;
  Connection *connection;
  RowWriter *writer;  /* NULL once the map has stopped running */
  Arena arena;        /* the map outlasts the schema, so it has its own copies of the names */
  const char *schema; /* the database of the originals */
  int pair_count, section_count;
  KeySection sections[]; /* one for each of the writer's tables */
} KeyMap;

static int key_map_count(const CopyMap *map) {
  return ((const KeyMap *)map)->pair_count;
}

/* KEY is absent if some part of it is not known yet. */
static int key_section_made(const KeyMap *map, const KeySection *section, int row, Value *key) {
  int width = section->keys.width;
  Value only, *values = width == 1 ? &only : memory_zeroed(width, sizeof *values);
  if (!values) return SQLITE_NOMEM;
  bool is_known = true;
  for (int i = 0; i < width; i++) {
    values[i] = section->slots[i] < 0 ? tuples_value(&section->held, row, section->positions[i])
                                      : tuples_value(&section->stored, row, section->slots[i]);
    is_known &= values[i].type != VALUE_ABSENT;
  }
  *key = (Value){0};
  int rc = is_known ? key_format(map->connection, values, width, key) : SQLITE_OK;
  if (values != &only) sqlite3_free(values);
  return rc;
}

static const KeySection *key_section_at(const KeyMap *map, int index, int *row) {
  for (const KeySection *section = map->sections;; section++) {
    assert(section < map->sections + map->section_count);
    *row = index - section->first_mapped;
    if (*row >= 0 && *row < section->mapped_count) return section;
    if (index >= section->first + section->order.count) continue;
    *row = section->order.at[index - section->first];
    return section;
  }
}

static int key_map_read(const CopyMap *base, int index, CopyPair *pair) {
  const KeyMap *map = (const KeyMap *)base;
  int row;
  const KeySection *section = key_section_at(map, index, &row);
  *pair = (CopyPair){section->table};
  bool is_foreseen = map->writer && map->writer->evaluates && section->states[row] == ROW_WAITS;
  if (section->states[row] < ROW_PLACED && !is_foreseen) return SQLITE_OK;
  TRY(key_section_made(map, section, row, &pair->made));
  if (pair->made.type == VALUE_ABSENT) return SQLITE_OK;
  int rc = key_format_tuple(map->connection, &section->held, row, section->positions,
                            section->keys.width, &pair->original);
  if (rc != SQLITE_OK) value_clear(&pair->made);
  return rc;
}

/* VALUES is room for one key. */
static int key_section_list_keys(KeySection *section, Value *values) {
  const IndexList *order = &section->order;
  for (int i = section->keys.count; i < order->count + section->mapped_count; i++) {
    int row = i < order->count ? order->at[i] : i - order->count;
    for (int j = 0; j < section->keys.width; j++)
      values[j] = tuples_value(&section->held, row, section->positions[j]);
    TRY(tuples_append(&section->keys, values));
  }
  return SQLITE_OK;
}

/* Gives VALUE the type of MODEL, if a column of that type would: '7' for 7, or 7 for '7'. */
static int convert_like(Tuples *keeper, Value model, Value *value) {
  i64 whole;
  ValueLabel digits;
  if (value->type == model.type || !value_whole_number(value, &whole)) return SQLITE_OK;
  *value = value_integer(whole);
  if (model.type == SQLITE_FLOAT) *value = (Value){.type = SQLITE_FLOAT, .real = (double)whole};
  if (model.type != SQLITE_TEXT) return SQLITE_OK;
  *value = value_text(value_label(value, &digits));
  return tuples_keep(keeper, value);
}

static int key_section_search(Connection *connection, KeySection *section, const Value *typed,
                              Tuples *parsed, Value *key, int *index) {
  Tuples *keys = &section->keys;
  TRY(key_section_list_keys(section, key));
  if (keys->width == 1) {
    TRY(tuples_find(keys, typed, index));
    if (*index >= 0 || typed->type == tuples_value(keys, 0, 0).type) return SQLITE_OK;
  }
  TRY(key_parse(connection, typed, parsed));
  tuples_read(parsed, 0, key);
  TRY(tuples_find(keys, key, index));
  for (int i = 0; i < keys->width; i++)
    TRY(convert_like(parsed, tuples_value(keys, 0, i), &key[i]));
  return *index < 0 ? tuples_find(keys, key, index) : SQLITE_OK;
}

/* INDEX is that of the key in the section's `keys`, or -1. */
static int key_section_find(Connection *connection, KeySection *section, const Value *typed,
                            int *index) {
  int width = section->keys.width;
  Tuples parsed = {width, width};
  Value *key = memory_zeroed(width, sizeof *key);
  *index = -1;
  int rc = key ? key_section_search(connection, section, typed, &parsed, key, index) : SQLITE_NOMEM;
  sqlite3_free(key);
  tuples_clear(&parsed);
  return rc;
}

static bool key_section_is(const KeyMap *map, const KeySection *section, const char *source) {
  int size = (int)strlen(source);
  return name_matches(section->table, source, size) ||
         name_matches_qualified(map->schema, section->table, source, size);
}

/* A rule that is SQL runs before any row is written, so the key that it asks for is made now. */
static int foresee_key(const KeyMap *map, int index) {
  RowWriter *writer = map->writer;
  int row;
  WrittenTable *table = &writer->tables[key_section_at(map, index, &row) - map->sections];
  for (int i = 0; table->states[row] != ROW_DROPPED && i < table->key.count; i++) {
    Value value;
    TRY(remap_foresee(writer, table, row, table->key.at[i], 1, &value));
    if (value.type != VALUE_ABSENT) continue;
    return fail(writer->connection, "the new key of %s is not made yet%s",
                written_row_label(writer, table, row),
                table->key.at[i]->rule == COLUMN_DEFAULT
                    ? ", since a DEFAULT makes it; give it a rule such as \"random\" in \"columns\""
                    : "");
  }
  return SQLITE_OK;
}

static int key_map_find(CopyMap *base, const char *source, const Value *original, int from,
                        int *index) {
  KeyMap *map = (KeyMap *)base;
  *index = -1;
  for (KeySection *section = map->sections;
       *index < 0 && section < map->sections + map->section_count; section++) {
    if (section->order.count + section->mapped_count == 0) continue;
    if (source && !key_section_is(map, section, source)) continue;
    /* With no table named, what cannot be a composite key is no mistake: it is another table's. */
    if (!source && section->keys.width > 1 && original->type != SQLITE_TEXT) continue;
    int found, rc = key_section_find(map->connection, section, original, &found);
    if (rc == SQLITE_ERROR && !source) {
      error_clear(map->connection);
      continue;
    }
    TRY(rc);
    int mapped = found - section->order.count;
    if (found < 0 || (mapped >= 0 && !source)) continue;
    found = mapped >= 0 ? section->first_mapped + mapped : section->first + found;
    if (found >= from) *index = found;
  }
  return *index >= 0 && map->writer && map->writer->evaluates ? foresee_key(map, *index)
                                                              : SQLITE_OK;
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
  assert(!map->writer);
  for (KeySection *section = map->sections; section < map->sections + map->section_count;
       section++) {
    tuples_clear(&section->keys);
    tuples_clear(&section->held);
    tuples_clear(&section->stored);
    index_list_clear(&section->order);
    sqlite3_free(section->states);
  }
  arena_clear(&map->arena);
  sqlite3_free(map);
}

static int key_map_add_section(KeyMap *map, const WrittenTable *table) {
  const SelectedTable *originals = table->originals;
  const Table *source = originals->rules->table;
  int width = table->key.count;
  int *positions = arena_zeroed(&map->arena, 2 * (i64)width, sizeof *positions);
  if (!positions) return SQLITE_NOMEM;
  KeySection *section = &map->sections[map->section_count++];
  *section = (KeySection){.table = arena_format(&map->arena, "%s", source->name),
                          .first = map->pair_count,
                          .mapped_count = originals->rules->map.count,
                          .positions = positions,
                          .slots = positions + width,
                          .keys = {width, width},
                          .held = originals->held,
                          .stored = table->stored,
                          .order = originals->order,
                          .states = table->states};
  const char **collations = source->key.collations;
  for (int i = 0; i < width; i++) {
    section->positions[i] = table->key.at[i]->position;
    section->slots[i] = table->key.at[i]->slot;
    if (collations && i < 64 && sqlite3_stricmp(collations[i], "NOCASE") == 0)
      section->keys.nocase |= (uint64_t)1 << i;
  }
  map->pair_count += section->order.count;
  return SQLITE_OK;
}

int key_map_start(RowWriter *writer) {
  static const CopyMapMethods methods = {key_map_count, key_map_read, key_map_find,
                                         key_map_knows, key_map_free, .of_rows = true};
  size_t tables = (size_t)(writer->tables_end - writer->tables);
  KeyMap *map = memory_zeroed(1, sizeof *map + tables * sizeof(KeySection));
  if (!map) return SQLITE_NOMEM;
  writer->map = &map->map;
  map->map = (CopyMap){&methods, .references = 1, .running = true};
  map->connection = writer->connection;
  map->writer = writer;
  map->schema = arena_format(&map->arena, "%s", writer->rules->schema->name);
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    TRY(key_map_add_section(map, table));
  for (int i = 0, next = map->pair_count; i < map->section_count; i++) {
    map->sections[i].first_mapped = next;
    next += map->sections[i].mapped_count;
  }
  return arena_status(&map->arena);
}

int key_map_made_key(RowWriter *writer, const WrittenTable *table, int row, Value *key) {
  const KeyMap *map = (KeyMap *)writer->map;
  TRY(key_section_made(map, &map->sections[table - writer->tables], row, key));
  return value_keep(key);
}

CopyMap *key_map_finish(RowWriter *writer) {
  KeyMap *map = (KeyMap *)writer->map;
  if (!map) return NULL;
  for (int i = 0; i < map->section_count; i++) {
    WrittenTable *table = &writer->tables[i];
    map->sections[i].held = table->originals->held;
    map->sections[i].stored = table->stored;
    table->originals->held = table->stored = (Tuples){0};
    table->originals->order = table->rows = (IndexList){0};
    table->states = NULL;
  }
  map->writer = NULL;
  map->map.running = false;
  return &map->map;
}
