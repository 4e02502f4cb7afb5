#include "rows/survey/owner.h"

#include "rows/survey/id_name.h"
#include "rows/survey/locality.h"

/* What each sign adds to a key's claim. */
enum {
  CLAIM_NAMED_FIRST = 8, /* its table is named after the parent, as invoice_line is */
  CLAIM_CASCADES = 6,
  CLAIM_NOT_NULL = 2,
  CLAIM_OF_ROOT = 2,
  CLAIM_OF_CLIENT = 1,
  CLAIM_OF_ROLE = -3,
  CLAIM_OF_PERSON = -5,
  CLAIM_OF_KIND = -9
};

static bool table_lists_kinds(const SurveyedTable *table) {
  return word_is(&table->name, -1,
                 "type kind status state category genre tag label priority language locale currency"
                 " country region city unit role permission color colour size format method"
                 " address blob file image icon template plan");
}

bool table_is_shared(const Survey *survey, const Table *table) {
  return table_lists_kinds(surveyed(survey, table)) || surveyed(survey, table)->rank_as_people;
}

bool table_is_history(const Survey *survey, const Table *table) {
  const Words *name = &surveyed(survey, table)->name;
  if (word_is(name, -1, "session"))
    return table_column_named(table, "token") || table_column_named(table, "user_agent");
  return word_is(name, -1, "log audit history notification invite invitation token login") ||
         word_is(name, 0, "audit");
}

static bool key_is_primary(const KnownKey *key) {
  const ColumnSet *primary = &key->from.table->key;
  return primary->count == 1 && primary->at[0] == key->from.column;
}

static bool key_is_required(const KnownKey *key) {
  return key->from.column->not_null || key->from.column->in_key;
}

/* `authors_books` is in the order of the alphabet, and says nothing of which owns which. */
static bool table_is_named_after_parent(const Survey *survey, const KnownKey *key) {
  const Words *child = &surveyed(survey, key->from.table)->name;
  const Words *parent = &surveyed(survey, key->parent)->name;
  if (words_start_with(parent, child) || !letters_start_with(child, parent)) return false;
  Words head = words_between(child, 0, child->count <= parent->count ? 1 : parent->count);
  return !words_are_plural(&head) || !survey_is_junction(survey, key->from.table);
}

bool key_names_its_owner(const Survey *survey, const KnownKey *key) {
  return key_is_primary(key) || table_is_named_after_parent(survey, key);
}

/* The primary key of a table that has a second key to the same parent says what a row is. */
static bool key_extends_parent(const Survey *survey, const KnownKey *key) {
  const KnownKey *other = surveyed(survey, key->from.table)->keys;
  for (; other && key_is_primary(key); other = other->next) {
    if (other != key && other->parent == key->parent && key_is_certain(other)) return true;
  }
  return false;
}

int key_claim(const Survey *survey, const KnownKey *key) {
  int claim = key->cascades * CLAIM_CASCADES + key_is_required(key) * CLAIM_NOT_NULL;
  if (key->from.type_column) return claim;
  if (key_extends_parent(survey, key)) return claim + CLAIM_OF_KIND;
  const SurveyedTable *parent = surveyed(survey, key->parent);
  if (key->is_role && !key_is_primary(key)) claim += CLAIM_OF_ROLE;
  if (key_names_its_owner(survey, key)) claim += CLAIM_NAMED_FIRST;
  if (table_lists_kinds(parent)) return claim + CLAIM_OF_KIND;
  if (parent->rank_as_people) return claim + CLAIM_OF_PERSON;
  return claim + word_is(&parent->name, -1, "customer client patient") * CLAIM_OF_CLIENT;
}

bool key_outranks(const Survey *survey, const KnownKey *key, const KnownKey *other) {
  int lead = key_claim(survey, key) - key_claim(survey, other);
  return lead > 0 || (lead == 0 && key->from.column->number < other->from.column->number);
}

/* A key from a table to itself is to an owner only if it makes a tree. */
static bool key_makes_tree(const Survey *survey, const KnownKey *key) {
  const Words *table = &surveyed(survey, key->parent)->name;
  Words stem = id_name_of(key->from.column->name).stem;
  if (key->from.separator) return words_include(&stem, "path ancestry ancestor lineage");
  return word_is(&stem, 0, "parent container") || words_include(&stem, "reply") ||
         words_end_with(table, &stem);
}

/* In card(board_id, list_id) the board is no rival of the list, since the list is on the board. */
static bool key_rivals(const Survey *survey, const KnownKey *rival, const KnownKey *key) {
  if (!key_is_certain(rival) || rival->from.column == key->from.column) return false;
  if (place_is_embedded(&rival->from) || rival->parent == rival->from.table) return false;
  return table_is_shared(survey, key->parent) || key->is_role ||
         !survey_leads_to(survey, key->parent, rival->parent);
}

/* `column_id` in a table of names and values is a setting, and not the setting's owner. */
static bool key_is_a_setting(const KnownKey *key) {
  return key->from.type_column && !id_name_of(key->from.column->name).says_id;
}

bool key_leads_to_owner(const Survey *survey, const KnownKey *key, bool from_root) {
  const Table *child = key->from.table;
  if (child->kind == TABLE_VIRTUAL) return true;
  if (key->from.path || key_is_a_setting(key)) return false;
  if (key->parent == child && !key->from.type_column) return key_makes_tree(survey, key);
  if (key->from.separator) return false;
  /* A role that may be empty is no owner, and nor is one that the row's own member fills. */
  if (key->is_role && !key->cascades &&
      (!key_is_required(key) || survey_leads_to(survey, key->parent, child))) {
    return false;
  }
  bool joins_root =
      from_root && survey_is_junction(survey, child) && !table_is_shared(survey, key->parent);
  int claim = key_claim(survey, key) + from_root * CLAIM_OF_ROOT;
  for (const KnownKey *rival = surveyed(survey, child)->keys; rival; rival = rival->next) {
    if (!key_rivals(survey, rival, key) || key_is_a_setting(rival)) continue;
    if (rival->parent == key->parent && !rival->from.type_column
            ? key_outranks(survey, rival, key)
            : !joins_root && key_claim(survey, rival) > claim) {
      return false;
    }
  }
  return true;
}
