/* Decides which keys to follow, as a person would who was asked to duplicate the roots. */
#include "rows/advice/advisor.h"
#include "rows/rules/ownership.h"
#include "rows/survey/id_name.h"
#include "rows/survey/owner.h"
#include "rows/survey/sample.h"

/* Whether neither the options nor the schema has said what becomes of LINK's referring rows. */
static bool link_is_open(const TableLink *link) {
  if (link->is_followed || link->takes_parent || link->naming != NAMED_NOWHERE) return false;
  return link->parent && (!link->foreign_key || link->foreign_key->on_delete == DELETE_IS_REFUSED);
}

/*
** A choice about a key that was found joins the finding of that key, without which it would fail.
*/
static int note_choice(Advisor *advisor, const TableLink *link, const char *kind,
                       const char *option, const char *reason) {
  const KnownKey *key = advisor_key_of(advisor, link);
  const char *label = label_of_link(advisor->labels, link);
  const char *options = advisor_list_option(advisor, option, label);
  for (int i = 0; key && key->origin == KEY_FOUND && i < advisor->findings.count; i++) {
    RowAdvice *advice = &advisor->findings.at[i].advice;
    if (advisor->findings.at[i].key != key || strstr(advice->options, options)) continue;
    advice->options = advisor_text(advisor, "%s, %s", advice->options, options);
    advice->message = advisor_text(advisor, "%s; %s", advice->message, reason);
    advisor->is_outdated = true;
    return arena_status(&advisor->labels->arena);
  }
  const char *message =
      advisor_text(advisor, "%s is neither followed nor skipped; %s", label, reason);
  return advisor_note(advisor, &(Finding){{kind, label, 0, message, options},
                                          key,
                                          .skips_key = strcmp(option, "skip") == 0});
}

static bool table_has_owner(const Survey *survey, const Table *table) {
  for (const KnownKey *key = surveyed(survey, table)->keys; key; key = key->next) {
    if (key_is_certain(key) && key->parent != table && !table_is_shared(survey, key->parent) &&
        key_leads_to_owner(survey, key, false)) {
      return true;
    }
  }
  return false;
}

/*
** Whether KEY has a type beside it, and points at rows that have no life of their own: nothing else
** owns them, no two rows share one, and a good part of their table is reached in this way.
*/
static int key_delegates(Advisor *advisor, const KnownKey *key, bool *delegates) {
  Survey *survey = &advisor->survey;
  *delegates = false;
  if (!key || !key->from.type_column || key->from.type.type == VALUE_ABSENT) return SQLITE_OK;
  IdName name = id_name_of(key->from.column->name);
  if (!name.says_id || surveyed(survey, key->parent)->rank_as_people ||
      table_has_owner(survey, key->parent)) {
    return SQLITE_OK;
  }
  sqlite3_stmt *stmt;
  i64 rows;
  const char *id = key->from.column->name;
  TRY(survey_count_rows(survey, key->parent, &rows));
  int rc = statement_prepare(advisor->connection, &stmt,
                             "SELECT count(\"%w\"), count(DISTINCT \"%w\") FROM \"%w\".\"%w\""
                             " WHERE \"%w\" = ?1",
                             id, id, survey->schema->name, key->from.table->name,
                             key->from.type_column->name);
  if (rc == SQLITE_OK) rc = value_bind(stmt, 1, &key->from.type);
  if (statement_next(advisor->connection, stmt, &rc)) {
    i64 ids = sqlite3_column_int64(stmt, 0);
    *delegates = ids == sqlite3_column_int64(stmt, 1) && 4 * ids >= rows;
  }
  sqlite3_finalize(stmt);
  return rc;
}

/* A comment or an attachment hangs on the row that it names, and so cannot have it as a part. */
static bool table_may_delegate(const Advisor *advisor, const TableRules *table) {
  const Words *name = &surveyed(&advisor->survey, table->table)->name;
  return table->is_owned && !table_is_history(&advisor->survey, table->table) &&
         !words_include(name, "comment note remark attachment tag tagged tagging like vote favorite"
                              " favourite bookmark follow subscription reaction activity event");
}

/* "parts" names a column, so all the keys that are kept in it must qualify. */
static int column_delegates(Advisor *advisor, const TableLink *link, bool *delegates) {
  *delegates = true;
  for (const TableLink *other = link->child->links; other && *delegates; other = other->sibling) {
    if (other->from.at[0] != link->from.at[0]) continue;
    *delegates =
        link_is_open(other) && !other->parent->has_roots && !other->parent->is_named_in_skip;
    if (*delegates) TRY(key_delegates(advisor, advisor_key_of(advisor, other), delegates));
  }
  return SQLITE_OK;
}

int advise_delegated_parts(Advisor *advisor) {
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    bool delegates = false;
    if (link->filter && table_may_delegate(advisor, link->child))
      TRY(column_delegates(advisor, link, &delegates));
    if (!delegates) continue;
    TRY(note_choice(advisor, link, "part", "parts",
                    advisor_text(advisor, "each such row is a part of one row of %s",
                                 link->child->table->name)));
  }
  return SQLITE_OK;
}

/* Whether each row that KEY would bring comes anyway, by a key that has as much claim to it. */
static bool table_comes_anyway(const Advisor *advisor, const TableLink *link, const KnownKey *key) {
  const Survey *survey = &advisor->survey;
  for (const TableLink *other = link->child->links; other; other = other->sibling) {
    const KnownKey *way_in = other->is_followed ? advisor_key_of(advisor, other) : NULL;
    if (!way_in || other->parent == other->child) continue;
    if (!way_in->from.column->not_null && !way_in->from.column->in_key) continue;
    if (link->parent == link->child || key_claim(survey, way_in) >= key_claim(survey, key))
      return true;
  }
  return false;
}

enum { MOST_OWNERS_ABOVE = 3 };

/*
** Whether each row of TABLE needs one that "skip" keeps out, itself or through up to DEPTH owners.
** It asks the survey, since the rules have no reference yet for a table that they do not take.
*/
static bool table_needs_one_kept_out(const Advisor *advisor, const Table *table, int depth) {
  const Survey *survey = &advisor->survey;
  for (const KnownKey *key = surveyed(survey, table)->keys; key; key = key->next) {
    if (!key_is_certain(key) || !key->from.column->not_null || key->from.path) continue;
    const TableRules *parent = advisor_rules_of(advisor, key->parent);
    if (parent && parent->is_kept_out && !key->from.type_column) return true;
    if (depth == 0 || (parent && parent->is_taken) || table_is_shared(survey, key->parent))
      continue;
    if (key_leads_to_owner(survey, key, false) &&
        table_needs_one_kept_out(advisor, key->parent, depth - 1)) {
      return true;
    }
  }
  return false;
}

/* Whether TABLE's rows are taken as parts, and in no other way. */
static bool table_has_only_parts(const Advisor *advisor, const TableRules *table) {
  bool has_parts = false;
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (link->child == table && link->is_followed && link->parent != table) return false;
    has_parts |= link->parent == table && link->takes_part && link->child->is_taken;
  }
  return has_parts && !table->has_roots;
}

/*
** Whether LINK's rows seem to have a part too, and not to belong to it. A customer's address may be
** a store's as well. A removal that followed that key would take the store, so it needs no proof.
*/
static bool link_shares_part(const Advisor *advisor, const TableLink *link, const KnownKey *key) {
  if (!table_has_only_parts(advisor, link->parent)) return false;
  if (key->from.type_column || key_names_its_owner(&advisor->survey, key)) return false;
  return advisor->rules->is_removal || table_is_shared(&advisor->survey, key->parent);
}

static bool link_is_worth_following(const Advisor *advisor, const TableLink *link,
                                    const KnownKey *key) {
  const Survey *survey = &advisor->survey;
  const TableRules *child = link->child;
  if (child->has_only_roots || (child->has_roots && child != link->parent && link->is_redundant))
    return false;
  if (table_comes_anyway(advisor, link, key) || link_shares_part(advisor, link, key) ||
      table_needs_one_kept_out(advisor, child->table, MOST_OWNERS_ABOVE)) {
    return false;
  }
  if (advisor->rules->wildcard == LINK_FOLLOW && !link->embedding && child != link->parent &&
      id_name_of(key->from.column->name).says_id) {
    return true;
  }
  if (advisor_duplicates(advisor) && child != link->parent &&
      table_is_history(survey, child->table))
    return false;
  /* A row that only joins two others means nothing once either is gone. */
  if (advisor->rules->is_removal && survey_is_junction(survey, child->table) && !child->has_roots &&
      !link->embedding && key->from.column->not_null) {
    return true;
  }
  /* To export or remove a user is to do so with each row that has the user's id as its own. */
  if (!advisor_duplicates(advisor) && link->parent->has_roots && child != link->parent &&
      word_is(&surveyed(survey, key->parent)->name, -1, "user") && key->from.column->not_null &&
      !link->embedding && !key->is_role) {
    return true;
  }
  return key_leads_to_owner(survey, key, link->parent->has_roots);
}

/* The link of TABLE that is most worth following next, or NULL. */
static const TableLink *best_open_link(const Advisor *advisor, const TableRules *table) {
  const TableLink *best = NULL;
  const KnownKey *best_key = NULL;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    const KnownKey *key =
        link_is_open(link) && link->parent->is_owned ? advisor_key_of(advisor, link) : NULL;
    if (!key || !link_is_worth_following(advisor, link, key)) continue;
    if (best && !key_outranks(&advisor->survey, key, best_key)) continue;
    best = link;
    best_key = key;
  }
  return best;
}

/* Opens TABLE if it refers to one that is owned, so that its links have their columns. */
static int open_if_referring(Advisor *advisor, TableRules *table, bool *refers) {
  *refers = false;
  for (const TableLink *link = table->links; link; link = link->sibling)
    *refers |= link->parent && link->parent->is_owned && !link->is_followed;
  return *refers ? rules_open_table(advisor->rules, table) : SQLITE_OK;
}

int advise_following(Advisor *advisor) {
  if (advisor->rules->wildcard == LINK_SKIP) return SQLITE_OK;
  for (TableRules *table = advisor->rules->tables; table; table = table->next) {
    bool refers;
    TRY(open_if_referring(advisor, table, &refers));
    const TableLink *link = refers ? best_open_link(advisor, table) : NULL;
    if (!link) continue;
    const KnownKey *key = advisor_key_of(advisor, link);
    const char *child = table->table->name, *parent = link->parent->table->name;
    bool extends = table->table->key.count == 1 && key->from.column == table->table->key.at[0];
    const char *reason = extends
                             ? "a row of %s shares its primary key with one of %s, and goes with it"
                             : "a row of %s seems to belong to its row of %s";
    TRY(note_choice(advisor, link, extends ? "part" : "ambiguous", "follow",
                    advisor_text(advisor, reason, child, parent)));
  }
  return SQLITE_OK;
}

int advise_skipping(Advisor *advisor) {
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (!link->parent || !link->parent->is_owned || link->is_followed) continue;
    if (ownership_leaves_referrers(advisor->rules, link)) continue;
    const Table *child = link->child->table;
    TRY(rules_open_table(advisor->rules, link->child));
    const char *reason = table_is_history(&advisor->survey, child)
                             ? "%s seems to record what has happened to the original"
                             : "a row of %s seems only to mention what is copied";
    TRY(note_choice(advisor, link, "ambiguous", "skip",
                    advisor_text(advisor, reason, child->name)));
  }
  return SQLITE_OK;
}
