/*
** Ids inside JSON. The documents of a sample are taken apart, and their values are pooled by path.
** All the elements of an array have one path, and so do the members of an object that is keyed by
** ids: `$.cards[*]`, `$.widths.*`.
*/
#include "base/json_read.h"
#include "base/memory.h"
#include "rows/survey/places.h"

enum { MOST_JSON_PATHS = 300, MOST_JSON_DEPTH = 8, MOST_JSON_NODES = 200000 };

/* The values at one path, or the member names there. */
typedef struct JsonPlace {
  const char *path;
  const char *name; /* the nearest member name that says what they are */
  bool in_names, is_list;
  bool has_other_values; /* some value cannot be an id */
  Tuples sample;
} JsonPlace;

typedef struct JsonSurvey {
  Survey *survey;
  Arena texts;
  struct {
    JsonPlace *at;
    int count, capacity;
  } places;
  const Value *holder; /* of the current document */
  int nodes;           /* visited so far, in all the documents */
  /* The arrays and objects around the current node. */
  struct {
    i64 id;
    int place;
  } open[MOST_JSON_DEPTH];
  int depth;
} JsonSurvey;

/* Finds or adds the place at OUTER's path and STEP. *INDEX is -1 if there are too many. */
static int json_place_at(JsonSurvey *json, JsonPlace model, const char *step, int *index) {
  size_t size = strlen(model.path);
  for (*index = 0; *index < json->places.count; ++*index) {
    const JsonPlace *place = &json->places.at[*index];
    if (place->in_names == model.in_names && strncmp(place->path, model.path, size) == 0 &&
        strcmp(place->path + size, step) == 0) {
      return SQLITE_OK;
    }
  }
  *index = -1;
  if (json->places.count == MOST_JSON_PATHS) return SQLITE_OK;
  TRY(ARRAY_RESERVE(&json->places));
  model.path = arena_format(&json->texts, "%s%s", model.path, step);
  model.name = arena_format(&json->texts, "%s", model.name);
  model.sample = EMPTY_SAMPLE;
  TRY(arena_status(&json->texts));
  *index = json->places.count;
  json->places.at[json->places.count++] = model;
  return SQLITE_OK;
}

/* The place of the member called KEY, of the object whose place is OUTER. */
static int json_place_of_member(JsonSurvey *json, JsonPlace outer, const Value *key, int *index) {
  char step[WORDS_MOST_LETTERS], name[2 * WORDS_MOST_LETTERS];
  *index = -1;
  if (id_is_integer(key) ||
      (key->size >= 16 && id_is_distinctive(key) && strpbrk(key->bytes, "0123456789"))) {
    TRY(json_place_at(json, (JsonPlace){outer.path, outer.name, true, true}, "", index));
    if (*index >= 0) TRY(sample_add(&json->places.at[*index].sample, key, json->holder));
    return json_place_at(json, (JsonPlace){outer.path, "", false}, ".*", index);
  }
  if (key->size + 4 > (int)sizeof step || (int)strcspn(key->bytes, "\"\\") != key->size)
    return SQLITE_OK;
  bool is_plain = key->size > 0 && sqlite3_strglob("*[^a-zA-Z0-9_]*", key->bytes) != 0;
  sqlite3_snprintf(sizeof step, step, is_plain ? ".%s" : ".\"%s\"", key->bytes);
  /* In {"card": {"id": 7}}, the 7 is named as `card_id` would be. */
  bool is_bare_id = id_name_of(key->bytes).stem.count == 0;
  sqlite3_snprintf(sizeof name, name, "%s %s", is_bare_id ? outer.name : "", key->bytes);
  return json_place_at(json, (JsonPlace){outer.path, name}, step, index);
}

static int visit_sampled_node(void *context, const JsonNode *node) {
  JsonSurvey *json = context;
  const JsonMember *member = &node->member;
  int index = 0;
  json->nodes++;
  if (json->depth > 0) {
    int depth = json->depth;
    while (depth > 0 && json->open[depth - 1].id != node->parent)
      depth--;
    if (depth == 0) return SQLITE_OK; /* it is inside something that was passed over */
    json->depth = depth;
    const JsonPlace *outer = &json->places.at[json->open[depth - 1].place];
    TRY(member->key.type == SQLITE_TEXT
            ? json_place_of_member(json, *outer, &member->key, &index)
            : json_place_at(json, (JsonPlace){outer->path, outer->name, false, true}, "[*]",
                            &index));
  }
  if (index < 0) return SQLITE_OK;
  JsonPlace *place = &json->places.at[index];
  if (member->kind == JSON_ARRAY || member->kind == JSON_OBJECT) {
    if (json->depth == MOST_JSON_DEPTH) return SQLITE_OK;
    json->open[json->depth].id = node->id;
    json->open[json->depth++].place = index;
    return SQLITE_OK;
  }
  place->has_other_values |= member->kind == JSON_BOOLEAN || member->value.type == SQLITE_FLOAT;
  return place->has_other_values ? SQLITE_OK
                                 : sample_add(&place->sample, &member->value, json->holder);
}

static bool text_starts_as_json(const Value *value) {
  if (value->type != SQLITE_TEXT) return false;
  char first = value->bytes[strspn(value->bytes, " \t\r\n")];
  return first == '{' || first == '[' || strcmp(value->bytes, "null") == 0;
}

/* A reference into a column is an error at each row that is not JSON, so all rows are checked. */
static int column_is_json(Survey *survey, const IdPlace *place, bool *is_json) {
  const char *column = place->column->name;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(survey->connection, &stmt,
                             "SELECT 1 FROM \"%w\".\"%w\" WHERE \"%w\" != '' COLLATE BINARY"
                             " AND NOT json_valid(\"%w\")",
                             survey->schema->name, place->table->name, column, column);
  *is_json = !statement_next(survey->connection, stmt, &rc);
  sqlite3_finalize(stmt);
  return rc;
}

static int take_documents_apart(JsonSurvey *json, const IdPlace *place, Tuples *documents) {
  bool is_json;
  int root;
  TRY(column_is_json(json->survey, place, &is_json));
  if (!is_json) return SQLITE_OK;
  TRY(sample_spread(json->survey, place, documents));
  TRY(json_place_at(json, (JsonPlace){"$", place->column->name}, "", &root));
  for (int i = 0; i < documents->count && json->nodes < MOST_JSON_NODES; i++) {
    const Value *document = sampled_value(documents, i);
    if (!text_starts_as_json(document)) continue;
    json->holder = sampled_holder(documents, i);
    json->depth = 0;
    TRY(json_visit_tree(json->survey->connection, document, visit_sampled_node, json));
  }
  return SQLITE_OK;
}

static int find_ids_at_path(Survey *survey, IdPlace place, JsonPlace *found) {
  if (found->has_other_values || found->sample.count == 0) return SQLITE_OK;
  IdName name = id_name_of_place(id_name_of(found->name), found->is_list);
  place.path = found->path;
  place.in_names = found->in_names;
  Evidence evidence = name.says_id || name.is_list ? BY_LITTLE_LOCALITY : BY_MUCH_LOCALITY;
  return target_find(survey, &place, &name, &found->sample, evidence);
}

int json_ids_find(Survey *survey, const IdPlace *place, const Tuples *first) {
  if (!sample_is_all(first, text_starts_as_json)) return SQLITE_OK;
  JsonSurvey json = {survey};
  Tuples documents = EMPTY_SAMPLE;
  int rc = take_documents_apart(&json, place, &documents);
  for (int i = 0; i < json.places.count; i++) {
    if (rc == SQLITE_OK) rc = find_ids_at_path(survey, *place, &json.places.at[i]);
    tuples_clear(&json.places.at[i].sample);
  }
  sqlite3_free(json.places.at);
  arena_clear(&json.texts);
  tuples_clear(&documents);
  return rc;
}
