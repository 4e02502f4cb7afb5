#include "rows/survey/survey.h"

#include "rows/survey/places.h"

const KnownKey *survey_key_in(const Survey *survey, const Table *table, const TableColumn *column) {
  const KnownKey *key = surveyed(survey, table)->keys;
  while (key && key->from.column != column)
    key = key->next;
  return key;
}

bool survey_is_junction(const Survey *survey, const Table *table) {
  int keys = 0;
  for (int i = 0; i < table->column_count; i++) {
    const TableColumn *column = &table->columns[i];
    const KnownKey *key = survey_key_in(survey, table, column);
    Words name = words_of(column->name);
    bool is_bookkeeping =
        column == table->identity.at[0] || (table->key.count == 1 && column->in_key) ||
        words_include(&name, "created updated update modified added inserted position sort type");
    if (key && !place_is_embedded(&key->from)) {
      keys++;
    } else if (!is_bookkeeping) {
      return false;
    }
  }
  return keys > 1;
}

static bool key_is_role(const Survey *survey, const KnownKey *key) {
  if (key->from.type_column) return false;
  const SurveyedTable *parent = surveyed(survey, key->parent);
  IdName name = id_name_of(key->from.column->name);
  if (name.stem.count == 0 || words_size(&name.stem) == 1) return false;
  if (words_end_with(&parent->name, &name.stem) || words_start_with(&parent->name, &name.stem))
    return false;
  if (word_is(&name.stem, 0, "parent owning") || words_shorten_to(&parent->name, &name.stem))
    return false;
  name = id_name_of_place(name, false);
  return id_name_rank(&name, surveyed(survey, key->from.table), parent) <
         NAME_SHORTENED * RANKS_PER_MATCH;
}

static bool places_overlap(const IdPlace *a, const IdPlace *b) {
  if (a->column != b->column) return false;
  if (a->path && b->path) return a->in_names == b->in_names && strcmp(a->path, b->path) == 0;
  return !a->type_column || !b->type_column || value_identical(&a->type, &b->type);
}

int survey_add(Survey *survey, const KnownKey *key) {
  KnownKey **end = &surveyed(survey, key->from.table)->keys;
  for (; *end; end = &(*end)->next) {
    if (key->origin < KEY_FOUND || (*end)->from.column != key->from.column) continue;
    bool is_given_too = (*end)->origin == KEY_GIVEN && (*end)->parent == key->parent &&
                        !key->from.path && (*end)->from.type.type == VALUE_ABSENT;
    if (is_given_too || places_overlap(&(*end)->from, &key->from)) return SQLITE_OK;
  }
  KnownKey *kept = arena_zeroed(&survey->arena, 1, sizeof *kept);
  if (!kept) return SQLITE_NOMEM;
  *kept = *key;
  kept->next = NULL;
  kept->is_role = key_is_role(survey, key);
  if (key->from.path) kept->from.path = arena_format(&survey->arena, "%s", key->from.path);
  if (value_has_bytes(&key->from.type)) {
    char *bytes = arena_zeroed(&survey->arena, key->from.type.size + 1, 1);
    if (bytes) memcpy(bytes, key->from.type.bytes, (size_t)key->from.type.size);
    kept->from.type.bytes = bytes;
  }
  TRY(arena_status(&survey->arena));
  *end = kept;
  return SQLITE_OK;
}

/* A key of several columns is noted in its last, which is seldom a tenant's id or the like. */
static int note_declared_key(Survey *survey, const ForeignKey *declared) {
  const Table *child = declared->child, *parent = declared->parent;
  if (!parent || !surveyed(survey, child)->is_usable || !surveyed(survey, parent)->is_usable)
    return SQLITE_OK;
  KnownKey key = {
      .from = {child, table_column_named(child, declared->from_names[declared->width - 1])},
      .parent = parent,
      .cascades = declared->on_delete == DELETE_CASCADES};
  if (declared->width == 1)
    key.to = declared->to_names ? table_column_named(parent, *declared->to_names) : *parent->key.at;
  return key.from.column ? survey_add(survey, &key) : SQLITE_OK;
}

int survey_start(Survey *survey, Connection *connection, const RowSchema *schema) {
  *survey = (Survey){connection, schema};
  survey->tables = arena_zeroed(&survey->arena, schema->table_count, sizeof *survey->tables);
  if (!survey->tables) return SQLITE_NOMEM;
  for (int i = 0; i < schema->table_count; i++) {
    const Table *table = &schema->tables[i];
    survey->tables[i] = (SurveyedTable){table, .name = words_of(table->name), .row_count = -1};
    bool is_storage = false;
    if (table->kind == TABLE_ORDINARY) TRY(row_schema_stores_pools(schema, table, &is_storage));
    survey->tables[i].is_usable = table->kind == TABLE_ORDINARY && !is_storage;
    if (!survey->tables[i].is_usable) continue;
    TRY(row_schema_read_columns(schema, table));
    id_name_note_table(&survey->tables[i]);
  }
  for (int i = 0; i < schema->foreign_key_count; i++)
    TRY(note_declared_key(survey, &schema->foreign_keys[i]));
  return SQLITE_OK;
}

void survey_clear(Survey *survey) {
  arena_clear(&survey->arena);
  *survey = (Survey){0};
}

static bool value_may_be_id(const Value *value) {
  return value_has_bytes(value) ? value->size <= 255 : id_is_integer(value);
}

/* The whole of each value in PLACE may be an id. FIRST has the first few. */
static int whole_ids_find(Survey *survey, const IdPlace *place, const IdName *name,
                          const Tuples *first, Evidence evidence) {
  if (first->count > 0 && !sample_is_all(first, value_may_be_id)) return SQLITE_OK;
  Tuples sample = EMPTY_SAMPLE;
  int rc = first->count > 0 ? sample_spread(survey, place, &sample) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = target_find(survey, place, name, &sample, evidence);
  tuples_clear(&sample);
  return rc;
}

int clearly_named_ids_find(Survey *survey, const Table *table, const TableColumn *column) {
  IdPlace place = {table, column};
  IdName name = id_name_of_place(id_name_of(column->name), false);
  if (survey_key_in(survey, table, column) || typed_column_partner(table, column) ||
      (name.says_id && words_are_plural(&name.whole)) ||
      !target_is_suggested(survey, table, &name)) {
    return SQLITE_OK;
  }
  Tuples first = EMPTY_SAMPLE;
  int rc = sample_first(survey, &place, &first);
  if (rc == SQLITE_OK) rc = whole_ids_find(survey, &place, &name, &first, BY_CLEAR_NAME);
  tuples_clear(&first);
  return rc;
}

static int find_in_values(Survey *survey, const IdPlace *place, const Tuples *first) {
  const Table *table = place->table;
  IdName name = id_name_of_place(id_name_of(place->column->name), false);
  TRY(json_ids_find(survey, place, first));
  if (place->column->affinity != PREFERS_REAL && !column_is_rowid(table, place->column))
    TRY(separated_ids_find(survey, place, &name, first));
  if (survey_key_in(survey, table, place->column)) return SQLITE_OK;
  bool may_be_local = name.says_id && name.stem.count > 0 && !id_name_numbers_groups(&name) &&
                      !typed_column_partner(table, place->column);
  if (!may_be_local && !sample_is_all(first, id_is_distinctive) &&
      !target_is_suggested(survey, table, &name)) {
    return SQLITE_OK;
  }
  return whole_ids_find(survey, place, &name, first, may_be_local ? BY_LITTLE_LOCALITY : BY_NAME);
}

/* Whether COLUMN has a key that leaves no room for another. */
static bool column_is_settled(const Survey *survey, const Table *table, const TableColumn *column) {
  const KnownKey *key = survey_key_in(survey, table, column);
  return key && !key->from.path && !key->from.type_column;
}

static int find_typed(Survey *survey, const Table *table, const TableColumn *column) {
  if (column_is_settled(survey, table, column)) return SQLITE_OK;
  TRY(typed_ids_find(survey, table, column));
  return named_values_find(survey, table, column);
}

static int find_remaining(Survey *survey, const Table *table, const TableColumn *column) {
  const KnownKey *key = survey_key_in(survey, table, column);
  if (key && !key->from.path) return SQLITE_OK;
  IdPlace place = {table, column};
  Tuples first = EMPTY_SAMPLE;
  int rc = sample_first(survey, &place, &first);
  if (rc == SQLITE_OK) rc = find_in_values(survey, &place, &first);
  tuples_clear(&first);
  return rc;
}

/* Each search goes over the whole database, since the next one builds on the keys that it finds. */
int survey_find_keys(Survey *survey) {
  static int (*const searches[])(Survey *, const Table *, const TableColumn *) = {
      clearly_named_ids_find, find_typed, find_remaining};
  const RowSchema *schema = survey->schema;
  for (int search = 0; search < COUNT_OF(searches); search++) {
    for (int i = 0; i < schema->table_count; i++) {
      const Table *table = &schema->tables[i];
      for (int j = 0; survey->tables[i].is_usable && j < table->column_count; j++) {
        const TableColumn *column = &table->columns[j];
        if (column->generated || column_is_hidden(table, column)) continue;
        TRY(pass_over_collation(survey, searches[search](survey, table, column)));
      }
    }
  }
  for (int i = 0; i < schema->table_count; i++) {
    if (schema->tables[i].kind == TABLE_VIRTUAL && !survey->tables[i].keys)
      TRY(full_text_ids_find(survey, &schema->tables[i]));
  }
  return SQLITE_OK;
}
