/* Columns whose ids belong to one table or another, as a second column of the row says. */
#include "rows/survey/places.h"

enum { MOST_TYPES = 200, MOST_VALUE_NAMES = 2000, MOST_NAMES_SAMPLED = 50 };

/* The words of COLUMN before "type" or the like. False if it is not named as a type is. */
static bool column_names_type(const TableColumn *column, Words *subject) {
  Words stem = id_name_of(column->name).stem;
  int end = stem.count - (stem.count > 1 && word_is(&stem, -1, "name"));
  if (end == 0 || !word_is(&stem, end - 1, "type kind table model class entity ct")) return false;
  *subject = words_between(&stem, 0, end - 1);
  return true;
}

const TableColumn *typed_column_partner(const Table *table, const TableColumn *column) {
  IdName name = id_name_of(column->name);
  const TableColumn *any = NULL;
  Words subject;
  if (!name.says_id || name.stem.count == 0) return NULL;
  if (column_names_type(column, &subject) && subject.count > 0) return NULL;
  for (int i = 0; i < table->column_count; i++) {
    const TableColumn *other = &table->columns[i];
    if (other == column || !column_names_type(other, &subject)) continue;
    Words whole = words_of(other->name);
    if (words_same(&subject, &name.stem) || words_same(&whole, &name.stem)) return other;
    Words head = words_between(&name.stem, 0, 1);
    if (!any || words_start_with(&subject, &head)) any = other;
  }
  bool is_generic = word_is(&name.stem, -1,
                            "object obj item record row entity target subject resource owner"
                            " source foreign reference related element");
  return is_generic ? any : NULL;
}

/* The name of the type that TYPE is the id of: the text in its row, such as "blog" and "post". */
static int read_type_name(Survey *survey, const KnownKey *key, const Value *type, Value *name) {
  sqlite3_str *text = sqlite3_str_new(survey->connection->db);
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(survey->connection, &stmt, "SELECT * FROM \"%w\".\"%w\" WHERE \"%w\" = ?1",
                        survey->schema->name, key->parent->name, key->to->name);
  if (rc == SQLITE_OK) rc = value_bind(stmt, 1, type);
  bool has_row = statement_next(survey->connection, stmt, &rc);
  for (int i = 0; has_row && rc == SQLITE_OK && i < sqlite3_column_count(stmt); i++) {
    Value value;
    rc = value_view_column(stmt, i, &value);
    if (rc == SQLITE_OK && value.type == SQLITE_TEXT) sqlite3_str_appendf(text, " %s", value.bytes);
  }
  sqlite3_finalize(stmt);
  int finished = value_from_str(text, name);
  return rc == SQLITE_OK ? finished : rc;
}

/*
** IDS_TELL says that the ids are distinctive, so that even a type which is a mere number will do.
*/
static int find_ids_of_type(Survey *survey, const IdPlace *place, const char *type_name,
                            bool ids_tell) {
  Words words = words_of(type_name);
  IdName name = id_name_of_place((IdName){words, words, .says_id = true}, false);
  if (!ids_tell && !target_is_suggested(survey, place->table, &name)) return SQLITE_OK;
  Tuples sample = EMPTY_SAMPLE;
  int rc = sample_spread(survey, place, &sample);
  if (rc == SQLITE_OK && sample.count > 0) rc = target_find(survey, place, &name, &sample, BY_NAME);
  tuples_clear(&sample);
  return rc;
}

int typed_ids_find(Survey *survey, const Table *table, const TableColumn *column) {
  IdPlace place = {table, column, typed_column_partner(table, column)};
  if (!place.type_column) return SQLITE_OK;
  const KnownKey *to_types = survey_key_in(survey, table, place.type_column);
  if (to_types && (!key_is_certain(to_types) || !to_types->to)) return SQLITE_OK;
  Tuples types = EMPTY_SAMPLE;
  int rc = sample_first(survey, &(IdPlace){table, column}, &types);
  bool ids_tell = sample_is_all(&types, id_is_distinctive);
  tuples_clear(&types);
  if (rc == SQLITE_OK) rc = sample_distinct(survey, table, place.type_column, MOST_TYPES, &types);
  for (int i = 0; i < types.count && rc == SQLITE_OK; i++) {
    place.type = *sampled_value(&types, i);
    Value name = place.type;
    if (to_types) rc = read_type_name(survey, to_types, &place.type, &name);
    if (rc == SQLITE_OK)
      rc = find_ids_of_type(survey, &place, name.type == SQLITE_TEXT ? name.bytes : "", ids_tell);
    value_clear(&name);
  }
  tuples_clear(&types);
  return rc;
}

static const TableColumn *name_column_beside(const Table *table, const TableColumn *column) {
  Words words = words_of(column->name);
  if (!word_is(&words, -1, "value val")) return NULL;
  for (int i = 0; i < table->column_count; i++) {
    words = words_of(table->columns[i].name);
    if (word_is(&words, -1,
                "name key attribute attr option param parameter property field setting"))
      return &table->columns[i];
  }
  return NULL;
}

static int find_ids_of_name(Survey *survey, const IdPlace *place, const IdName *name) {
  Tuples sample = EMPTY_SAMPLE;
  int rc = sample_spread(survey, place, &sample);
  if (rc == SQLITE_OK && sample.count > 0) rc = target_find(survey, place, name, &sample, BY_NAME);
  if (rc == SQLITE_OK) rc = separated_ids_find(survey, place, name, &sample);
  tuples_clear(&sample);
  return rc;
}

int named_values_find(Survey *survey, const Table *table, const TableColumn *column) {
  IdPlace place = {table, column, name_column_beside(table, column)};
  if (!place.type_column) return SQLITE_OK;
  Tuples names = EMPTY_SAMPLE;
  int rc = sample_distinct(survey, table, place.type_column, MOST_VALUE_NAMES, &names);
  for (int i = 0, sampled = 0; i < names.count && rc == SQLITE_OK; i++) {
    place.type = *sampled_value(&names, i);
    if (place.type.type != SQLITE_TEXT) continue;
    IdName name = id_name_of_place(id_name_of(place.type.bytes), false);
    if (!name.says_id && !target_is_suggested(survey, table, &name)) continue;
    if (sampled++ < MOST_NAMES_SAMPLED) rc = find_ids_of_name(survey, &place, &name);
  }
  tuples_clear(&names);
  return rc;
}
