/* Offers the keys that the survey found, as soon as a round takes a table at either end of one. */
#include "base/json_write.h"
#include "rows/advice/advisor.h"
#include "rows/rules/embedding.h"
#include "rows/survey/id_name.h"
#include "rows/survey/sample.h"

static IdPlace place_of_reference(const Advisor *advisor, const TableLink *link) {
  const Table *child = link->child->table;
  IdPlace place = {child, table_column_named(child, link->from_names[link->width - 1])};
  if (link->filter) {
    const FilterTerm *term = link->filter->terms;
    place.type_column = term ? term->column : place.column;
    if (term && term->end - term->first == 1)
      place.type = tuples_value(&advisor->rules->values, term->first, 0);
  }
  const char *embedded = link->embedding ? embedding_text(link->embedding) : "";
  if (*embedded == '$') {
    place.path = embedded;
  } else {
    place.separator = *embedded;
  }
  return place;
}

int references_note_given(Advisor *advisor) {
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (link->foreign_key) continue;
    const Table *parent = link->parent->table;
    KnownKey key = {NULL, KEY_GIVEN, place_of_reference(advisor, link), parent};
    if (link->width == 1) key.to = table_column_named(parent, link->to_names[0]);
    TRY(survey_add(&advisor->survey, &key));
  }
  return SQLITE_OK;
}

static bool link_stands_for(const Advisor *advisor, const TableLink *link, const KnownKey *key) {
  if (!link->parent || link->parent->table != key->parent || !key_is_certain(key)) return false;
  if ((link->foreign_key != NULL) != (key->origin == KEY_DECLARED)) return false;
  IdPlace place = place_of_reference(advisor, link);
  if (place.column != key->from.column || place.type_column != key->from.type_column) return false;
  if (place.type_column && !value_identical(&place.type, &key->from.type)) return false;
  return place.path && key->from.path ? strcmp(place.path, key->from.path) == 0
                                      : place.path == key->from.path;
}

const KnownKey *advisor_key_of(const Advisor *advisor, const TableLink *link) {
  const KnownKey *key = surveyed(&advisor->survey, link->child->table)->keys;
  while (key && !link_stands_for(advisor, link, key))
    key = key->next;
  return key;
}

TableLink *advisor_link_of(const Advisor *advisor, const KnownKey *key) {
  const TableRules *child = advisor_rules_of(advisor, key->from.table);
  TableLink *link = child ? child->links : NULL;
  while (link && !link_stands_for(advisor, link, key))
    link = link->sibling;
  return link;
}

/* One end of KEY in JSON. COLUMN is its own there; a scoped key has the parent's others too. */
static const char *reference_end(Advisor *advisor, const KnownKey *key, const Table *table,
                                 const TableColumn *column) {
  Labels *labels = advisor->labels;
  const char *list = label_as_json(labels, label_of_column(labels, table, column));
  if (!key->is_scoped) return list;
  for (int i = key->parent->key.count - 2; i >= 0; i--) {
    column = table_column_named(table, key->parent->key.at[i]->name);
    list = advisor_text(advisor, "%s, %s",
                        label_as_json(labels, label_of_column(labels, table, column)), list);
  }
  return advisor_text(advisor, "[%s]", list);
}

static int reference_json(Advisor *advisor, const KnownKey *key, Value *json) {
  Labels *labels = advisor->labels;
  const IdPlace *from = &key->from;
  sqlite3_str *text = sqlite3_str_new(advisor->connection->db);
  int rc = SQLITE_OK;
  sqlite3_str_appendf(text, "\"references\": [{\"from\": %s",
                      reference_end(advisor, key, from->table, from->column));
  if (from->path) sqlite3_str_appendf(text, ", \"path\": %s", label_as_json(labels, from->path));
  if (from->in_names) sqlite3_str_appendall(text, ", \"names\": true");
  if (from->separator) sqlite3_str_appendf(text, ", \"separator\": \"%c\"", from->separator);
  sqlite3_str_appendf(text, ", \"to\": %s", reference_end(advisor, key, key->parent, key->to));
  if (from->type_column) {
    sqlite3_str_appendf(text, ", \"where\": {%s: ",
                        label_as_json(labels, label_part(labels, from->type_column->name)));
    rc = json_write_value(advisor->connection, text, &from->type);
    sqlite3_str_appendall(text, "}");
  }
  sqlite3_str_appendall(text, "}]");
  return json_finish(text, rc, json);
}

/* Such as `note.item_id, where kind is 'Card',`. */
static const char *describe_place(Advisor *advisor, const IdPlace *place) {
  const char *column = label_of_column(advisor->labels, place->table, place->column);
  ValueLabel type;
  if (place->path) {
    return advisor_text(advisor, "%s, %s %s,", column, place->in_names ? "in the names of" : "at",
                        place->path);
  }
  if (!place->type_column) return column;
  return advisor_text(advisor, "%s, where %s is %s,", column, place->type_column->name,
                      value_label(&place->type, &type));
}

static const char *describe_evidence(Advisor *advisor, const KnownKey *key) {
  if (key->checked == 0) return "by its name alone, since it is empty";
  return advisor_text(advisor, "%d of %d found there", key->checked - key->missing, key->checked);
}

static int offer_reference(Advisor *advisor, const KnownKey *key) {
  Labels *labels = advisor->labels;
  const char *to = label_of_column(labels, key->parent, key->to);
  const char *place = describe_place(advisor, &key->from),
             *evidence = describe_evidence(advisor, key);
  Finding finding = {{"reference", label_of_column(labels, key->from.table, key->from.column)},
                     key};
  RowAdvice *advice = &finding.advice;
  Value json;
  TRY(reference_json(advisor, key, &json));
  if (key->origin == KEY_FOUND) {
    advice->options = advisor_text(advisor, "%s", json.bytes);
    advice->message =
        advisor_text(advisor, "%s holds ids of %s (%s)", place, key->parent->name, evidence);
  } else if (key->origin == KEY_DOUBTED) {
    advice->count = key->missing;
    advice->message = advisor_text(
        advisor, "%s is named like a key to %s, but has orphans (%s); if it is one, give {%s}",
        place, key->parent->name, evidence, json.bytes);
  } else if (key->origin == KEY_TIED) {
    advice->count = key->checked;
    advice->message =
        advisor_text(advisor, "%s may hold ids of %s or of %s; for the first, give {%s}", place,
                     key->parent->name, key->rival->name, json.bytes);
  } else {
    advice->count = key->checked;
    advice->message =
        advisor_text(advisor, "%s holds ids of %s, but a reference needs a UNIQUE index on %s",
                     place, key->parent->name, to);
  }
  int rc = advisor_note(advisor, &finding);
  value_clear(&json);
  return rc;
}

int advise_references(Advisor *advisor) {
  const Survey *survey = &advisor->survey;
  for (int i = 0; i < survey->schema->table_count; i++) {
    for (const KnownKey *key = survey->tables[i].keys; key; key = key->next) {
      if (key->origin < KEY_FOUND || advisor_link_of(advisor, key)) continue;
      const TableRules *child = advisor_rules_of(advisor, key->from.table);
      const TableRules *parent = advisor_rules_of(advisor, key->parent);
      bool is_written =
          child && (advisor->rules->leaves_database ? child->is_read : child->is_taken);
      bool is_awaited = child && child->awaits_reference;
      if (is_written || is_awaited || (parent && parent->is_owned))
        TRY(offer_reference(advisor, key));
    }
  }
  return SQLITE_OK;
}

/* Other systems' ids are mostly text, or too large to be taken for ours. */
static bool id_is_small(const Value *value) {
  return value->type == SQLITE_INTEGER && value->integer < 100000000;
}

static int advise_if_unplaced(Advisor *advisor, const SelectedTable *selected,
                              const TableColumn *column) {
  const Table *table = selected->rules->table;
  IdName name = id_name_of_place(id_name_of(column->name), false);
  if (!name.says_id || name.stem.count == 0 || name.misleads || id_name_numbers_groups(&name))
    return SQLITE_OK;
  if (!advisor_may_rule(advisor, selected->rules, column) ||
      survey_key_in(&advisor->survey, table, column))
    return SQLITE_OK;
  Tuples ids = EMPTY_SAMPLE;
  int rc = sample_first(&advisor->survey, &(IdPlace){table, column}, &ids);
  bool has_ids = sample_is_all(&ids, id_is_small);
  tuples_clear(&ids);
  if (rc != SQLITE_OK || !has_ids) return rc;
  const char *label = label_of_column(advisor->labels, table, column);
  const char *message =
      advisor_text(advisor,
                   "%s is named like a key, but no table suits both its name and its values; copies"
                   " keep it as it is, unless \"references\" describes it",
                   label);
  return advisor_note(advisor, &(Finding){{"reference", label, selected->order.count, message}});
}

int advise_unplaced_ids(Advisor *advisor) {
  if (!advisor_target(advisor) || advisor->rules->keeps_keys) return SQLITE_OK;
  for (const TableRules *rules = advisor->rules->root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(advisor->selection, rules);
    for (int i = 0; table->order.count > 0 && i < rules->table->column_count; i++)
      TRY(advise_if_unplaced(advisor, table, &rules->table->columns[i]));
  }
  return SQLITE_OK;
}
