/*
** Ids in text that has a separator between them: a list such as `4,7`, or a path such as `1/2/3`.
*/
#include "rows/survey/places.h"

enum { MOST_ID_BYTES = 64 };

/* The first separator that any value of SAMPLE has, or 0. */
static char separator_of(const Tuples *sample) {
  for (int i = 0; i < sample->count; i++) {
    const Value *value = sampled_value(sample, i);
    if (value->type != SQLITE_TEXT) continue;
    const char *separator = strpbrk(value->bytes, ",/;|.: ");
    if (separator) return *separator;
  }
  return 0;
}

static bool text_may_be_ids(const Value *value) {
  return value->type == SQLITE_INTEGER ||
         (value->type == SQLITE_TEXT && !strpbrk(value->bytes, "{[\"\n"));
}

/* Adds the pieces of TEXT to IDS. */
static int split_ids(const Value *text, const Value *holder, char separator, Tuples *ids) {
  if (text->type != SQLITE_TEXT) return sample_add(ids, text, holder);
  for (const char *at = text->bytes; *at; at += *at != 0) {
    char piece[MOST_ID_BYTES + 1];
    at += strspn(at, " ");
    int size = (int)strcspn(at, (char[]){separator, 0});
    sqlite3_snprintf(sizeof piece, piece, "%.*s", size, at);
    Value id = value_text(piece);
    TRY(sample_add(ids, &id, holder));
    at += size;
  }
  return SQLITE_OK;
}

/*
** Whether each path starts with the path of every row that it names. That tells a path of ids from
** an outline's `1.2.1`, whose numbers are ids only by chance.
*/
static int paths_are_nested(Survey *survey, const KnownKey *key, const Tuples *ids, bool *nested) {
  const Table *table = key->parent;
  const char *schema = survey->schema->name, *path = key->from.column->name;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      survey->connection, &stmt,
      "SELECT 1 FROM \"%w\".\"%w\" a, \"%w\".\"%w\" b WHERE a.\"%w\" = +?1 AND b.\"%w\" = +?2"
      " AND instr(b.\"%w\", a.\"%w\") != 1",
      schema, table->name, schema, table->name, key->to->name, table->identity.at[0]->name, path,
      path);
  *nested = true;
  for (int i = 0; i < ids->count && *nested && rc == SQLITE_OK; i++) {
    rc = value_bind(stmt, 1, sampled_value(ids, i));
    if (rc == SQLITE_OK) rc = value_bind(stmt, 2, sampled_holder(ids, i));
    *nested = !statement_next(survey->connection, stmt, &rc);
    sqlite3_reset(stmt);
  }
  sqlite3_finalize(stmt);
  return rc;
}

static int find_path_ids(Survey *survey, const IdPlace *place, Tuples *ids) {
  KnownKey key;
  bool is_nested = false;
  TRY(target_try(survey, place, place->table, ids, &key));
  if (key.origin == KEY_FOUND && place->table->identity.count == 1)
    TRY(paths_are_nested(survey, &key, ids, &is_nested));
  return is_nested ? survey_add(survey, &key) : SQLITE_OK;
}

static bool piece_may_be_id(const Value *value) {
  return id_is_integer(value) || id_is_distinctive(value);
}

static int split_sample(const Tuples *texts, char separator, Tuples *ids) {
  for (int i = 0; i < texts->count && ids->count < 4 * SAMPLE_ROWS; i++)
    TRY(split_ids(sampled_value(texts, i), sampled_holder(texts, i), separator, ids));
  return SQLITE_OK;
}

static int find_in_texts(Survey *survey, IdPlace place, IdName name, const Tuples *first,
                         Tuples *texts, Tuples *ids) {
  bool is_path = words_include(&name.whole, "path ancestry ancestor lineage breadcrumb trail");
  bool is_plural = words_are_plural(&name.whole) || word_is(&name.whole, -1, "list csv");
  if (!is_path && !is_plural && !name.says_id) return SQLITE_OK;
  if (word_is(&name.whole, -1, "list csv")) {
    Words listed = words_between(&name.whole, 0, name.whole.count - 1);
    name.stem = words_between(&listed, 0, listed.count - word_is(&listed, -1, "id"));
  }
  name = id_name_of_place(name, true);
  TRY(split_sample(first, separator_of(first), ids));
  if (!name.says_id && !sample_is_all(ids, piece_may_be_id)) return SQLITE_OK;
  tuples_clear(ids);
  TRY(sample_spread(survey, &place, texts));
  place.separator = separator_of(texts);
  if (!place.separator) return SQLITE_OK;
  TRY(split_sample(texts, place.separator, ids));
  if (ids->count == 0) return SQLITE_OK;
  if (is_path) return find_path_ids(survey, &place, ids);
  return target_find(survey, &place, &name, ids, name.says_id ? BY_LITTLE_LOCALITY : BY_NAME);
}

int separated_ids_find(Survey *survey, const IdPlace *place, const IdName *name,
                       const Tuples *first) {
  if (!sample_is_all(first, text_may_be_ids)) return SQLITE_OK;
  Tuples texts = EMPTY_SAMPLE, ids = EMPTY_SAMPLE;
  int rc = find_in_texts(survey, *place, *name, first, &texts, &ids);
  tuples_clear(&texts);
  tuples_clear(&ids);
  return rc;
}
