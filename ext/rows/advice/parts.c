/* Rows that a taken row points at, and that are no less a part of the thing than it is. */
#include "rows/advice/advisor.h"
#include "rows/rules/column_rules.h"
#include "rows/select/link_counts.h"
#include "rows/survey/id_name.h"
#include "rows/survey/owner.h"

static bool link_is_primary_key(const TableLink *link) {
  const ColumnSet *key = &link->child->table->key;
  for (int i = 0; i < key->count; i++) {
    if (column_position(&link->from, key->at[i]) < 0) return false;
  }
  return true;
}

/*
** Whether LINK's child is a kind of its parent, as a quiz is a kind of item. A person's settings
** may share the person's key too, but to remove or export them is not to remove or export the
** person.
*/
static bool link_inherits(const Advisor *advisor, const TableLink *link) {
  const SurveyedTable *child = surveyed(&advisor->survey, link->child->table);
  const SurveyedTable *parent = surveyed(&advisor->survey, link->parent->table);
  Words column = words_of(link->from.at[0]->name);
  if (!link_is_primary_key(link)) return false;
  if (words_include(&column, "ptr base super")) return true;
  return !link->child->has_roots && !parent->rank_as_people &&
         !words_start_with(&child->name, &parent->name) && link->parent->is_owned;
}

/* Counts the rows that own things, and whose key through LINK leads to a row that does not. */
static int count_without_parts(Advisor *advisor, const TableLink *link, i64 *count) {
  const SelectedTable *child = selected_table(advisor->selection, link->child);
  const SelectedLink *edges = selected_link(advisor->selection, link);
  if (!edges) return count_holding_key(advisor->selection, link, count);
  for (int i = 0; i < child->order.count; i++) {
    int row = child->order.at[i], target = edges->targets.at[row];
    if (!role_owns(child->rows.at[row].role)) continue;
    *count += target == TARGET_OUTSIDE ||
              (target >= 0 && edges->parent->rows.at[target].role == ROW_NEEDED);
  }
  return SQLITE_OK;
}

int advise_one_to_one_parts(Advisor *advisor) {
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    const TableRules *child = link->child;
    if (!child->is_owned || !link->parent || link->takes_parent || link->embedding || link->filter)
      continue;
    if (!table_is_unique_in(child->table, &link->from) || link_is_replaced(link, child->has_roots))
      continue;
    if (link->parent->is_skipped_whole || table_is_matched(advisor->rules, link->parent)) continue;
    if (!advisor_duplicates(advisor) && !link_inherits(advisor, link)) continue;
    i64 count = 0;
    TRY(count_without_parts(advisor, link, &count));
    if (count == 0) continue;
    /* "parts" would stop the key from being followed, and so lose the rows that it brings in. */
    bool brings_rows = link->is_followed && count_taken_by(advisor->selection, child, link) > 0;
    const char *label = label_of_link(advisor->labels, link);
    const char *message = advisor_text(
        advisor, "%s is %s, so a row of %s cannot share its row of %s; that is a part of it", label,
        link_is_primary_key(link) ? "a primary key" : "UNIQUE", child->table->name,
        link->parent->table->name);
    const char *options = advisor_list_option(advisor, brings_rows ? "parents" : "parts", label);
    TRY(advisor_note(advisor, &(Finding){{"part", label, count, message, options}}));
  }
  return SQLITE_OK;
}

/* Counts the rows of LINK's child that belong to a row which "parents" took. */
static int count_left_by_parents(Advisor *advisor, TableLink *link, i64 *count) {
  const SelectedTable *parent = selected_table(advisor->selection, link->parent);
  IndexList parents = {0};
  int rc = rules_resolve_link(advisor->rules, link);
  for (int i = 0; i < parent->order.count && rc == SQLITE_OK; i++) {
    if (parent->rows.at[parent->order.at[i]].role == ROW_PARENT)
      rc = index_list_add(&parents, parent->order.at[i]);
  }
  if (rc == SQLITE_OK && link_is_resolved(link))
    rc = count_referrers_left(advisor->selection, link, &parents, count);
  index_list_clear(&parents);
  return rc;
}

static int advise_parts_for_parent(Advisor *advisor, const TableLink *upward) {
  TRY(rules_list_referrers(advisor->rules, upward->parent));
  for (TableLink *link = advisor->rules->links; link; link = link->next) {
    if (link->parent != upward->parent || link->child->is_read || link->child->is_named_in_skip)
      continue;
    const KnownKey *key = advisor_key_of(advisor, link);
    i64 count = 0;
    if (key && key->cascades && key_leads_to_owner(&advisor->survey, key, false))
      TRY(count_left_by_parents(advisor, link, &count));
    if (count == 0) continue;
    const char *label = label_of_link(advisor->labels, upward);
    const char *message = advisor_text(
        advisor,
        "\"parents\" copies the row of %s that %s points at, but not the rows of %s that it owns",
        link->parent->table->name, label, link->child->table->name);
    return advisor_note(advisor, &(Finding){{"part", label, count, message,
                                             advisor_list_option(advisor, "parts", label)}});
  }
  return SQLITE_OK;
}

int advise_parts_for_parents(Advisor *advisor) {
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (!link->takes_parent || link->takes_part || !link->child->is_taken || !link->parent)
      continue;
    if (link->is_followed || !advisor_duplicates(advisor)) continue;
    if (!table_is_matched(advisor->rules, link->parent))
      TRY(advise_parts_for_parent(advisor, link));
  }
  return SQLITE_OK;
}
