/* Links between the rows that a call takes and those that it does not. */
#include "rows/advice/advisor.h"
#include "rows/rules/column_rules.h"
#include "rows/select/link_counts.h"
#include "rows/survey/owner.h"

/* Whether ROW points through EDGES at a row that is not the roots' own. */
static bool row_points_outside(const SelectedLink *edges, int row) {
  for (EdgeRange range = edges_of_row(edges, row); range.first < range.end; range.first++) {
    int target = edges->targets.at[range.first];
    if (target < 0 ? target == TARGET_OUTSIDE : edges->parent->rows.at[target].role == ROW_NEEDED)
      return true;
  }
  return false;
}

/*
** Counts the rows that WAY_IN brought, or any link if it is NULL, and that point outside by LINK.
*/
static i64 count_crossing(const Advisor *advisor, const TableLink *way_in, const TableLink *link) {
  const SelectedTable *child = selected_table(advisor->selection, link->child);
  const SelectedLink *edges = selected_link(advisor->selection, link);
  i64 count = 0;
  for (int i = 0; i < child->order.count; i++) {
    const SelectedRow *row = &child->rows.at[child->order.at[i]];
    if (!role_owns(row->role) || (way_in && selected_via(advisor->selection, row) != way_in))
      continue;
    count += edges ? row_points_outside(edges, child->order.at[i]) : link->from.at[0]->not_null;
  }
  return count;
}

static bool any_row_lacks_key(const Advisor *advisor, const TableLink *link) {
  const SelectedLink *edges = selected_link(advisor->selection, link);
  for (int i = 0; edges && i < edges->child->order.count; i++) {
    if (edges->targets.at[edges->child->order.at[i]] == TARGET_NONE) return true;
  }
  return !edges && !link->from.at[0]->not_null;
}

/* "within" drops each row that points outside by any key, even at a tag that all roots share. */
static const char *within_if_safe(Advisor *advisor, const TableRules *table, const Table *crossed) {
  const IndexList *rows = &selected_table(advisor->selection, table)->order;
  if (table->has_roots) return NULL;
  for (int i = 0; i < rows->count; i++) {
    bool is_dropped = false, is_meant = false;
    for (const TableLink *link = table->links; link; link = link->sibling) {
      const SelectedLink *edges = selected_link(advisor->selection, link);
      if (!edges || !link->parent->is_taken || !row_points_outside(edges, rows->at[i])) continue;
      is_dropped = true;
      is_meant |= link->parent->table == crossed;
    }
    if (is_dropped && !is_meant) return NULL;
  }
  return advisor_list_option(advisor, "within", label_part(advisor->labels, table->table->name));
}

/*
** Whether a row that points outside through KEY belongs to another root's row. So does an event of
** project 1 whose task has moved to project 2: it goes with the task, and each task has a project.
*/
static int key_leads_to_other_root(Advisor *advisor, const KnownKey *key, bool *leads) {
  const Survey *survey = &advisor->survey;
  *leads = false;
  if (!key || !key->cascades || table_is_shared(survey, key->parent)) return SQLITE_OK;
  if (key->parent == key->from.table || !key_leads_to_owner(survey, key, false)) return SQLITE_OK;
  for (const KnownKey *up = surveyed(survey, key->parent)->keys; up && !*leads; up = up->next) {
    const TableRules *root = advisor_rules_of(advisor, up->parent);
    if (!root || !root->has_roots || !up->cascades || up->parent == key->parent) continue;
    sqlite3_stmt *stmt;
    int rc = statement_prepare(advisor->connection, &stmt,
                               "SELECT 1 FROM \"%w\".\"%w\" WHERE ifnull(\"%w\", 0) IN (0, '')",
                               survey->schema->name, key->parent->name, up->from.column->name);
    *leads = !statement_next(advisor->connection, stmt, &rc);
    sqlite3_finalize(stmt);
    TRY(rc);
  }
  return SQLITE_OK;
}

/* Whether the table of A and B has each link between two rows twice, once from each end. */
static int links_are_mirrored(Advisor *advisor, const KnownKey *a, const KnownKey *b,
                              bool *mirrored) {
  const char *schema = advisor->survey.schema->name, *table = a->from.table->name;
  const char *x = a->from.column->name, *y = b->from.column->name;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(advisor->connection, &stmt,
                             "SELECT \"%w\", \"%w\" FROM \"%w\".\"%w\" EXCEPT"
                             " SELECT \"%w\", \"%w\" FROM \"%w\".\"%w\" LIMIT 1",
                             x, y, schema, table, y, x, schema, table);
  *mirrored = !statement_next(advisor->connection, stmt, &rc);
  sqlite3_finalize(stmt);
  return rc;
}

/* The options that keep out the rows which WAY_IN brings, and whose OWNER is outside; or NULL. */
static int options_against_gains(Advisor *advisor, const TableLink *way_in, const TableLink *owner,
                                 const char **options) {
  Labels *labels = advisor->labels;
  bool is_mirrored = false;
  if (way_in->parent == owner->parent) {
    TRY(links_are_mirrored(advisor, advisor_key_of(advisor, way_in), advisor_key_of(advisor, owner),
                           &is_mirrored));
  }
  bool can_skip = way_in->naming == NAMED_NOWHERE && !any_row_lacks_key(advisor, owner) &&
                  (owner->is_followed || !owner->parent->is_owned);
  *options = NULL;
  if (can_skip && !is_mirrored) {
    *options = advisor_list_option(advisor, "skip", label_of_link(labels, way_in));
  } else if (owner->parent->is_owned && survey_is_junction(&advisor->survey, owner->child->table)) {
    *options = within_if_safe(advisor, owner->child, owner->parent->table);
  }
  return SQLITE_OK;
}

static int advise_gains_by(Advisor *advisor, const TableLink *way_in, const KnownKey *key) {
  const Survey *survey = &advisor->survey;
  bool is_owner = key_leads_to_owner(survey, key, way_in->parent->has_roots);
  for (const TableLink *link = way_in->child->links; link; link = link->sibling) {
    const KnownKey *rival =
        link != way_in && !link->embedding ? advisor_key_of(advisor, link) : NULL;
    if (!rival || link->parent == link->child || rival->from.column == key->from.column) continue;
    if (is_owner || !key_outranks(survey, rival, key) || !key_leads_to_owner(survey, rival, false))
      continue;
    if (!link->parent->is_owned && !survey_is_junction(survey, link->child->table)) continue;
    Finding finding = {
        {"gains", label_of_link(advisor->labels, way_in), count_crossing(advisor, way_in, link)}};
    if (finding.advice.count == 0) continue;
    TRY(options_against_gains(advisor, way_in, link, &finding.advice.options));
    finding.advice.message = advisor_text(
        advisor,
        "%s brings in rows whose %s points outside the copy, so rows of %s there would gain a link",
        finding.advice.subject, label_of_link(advisor->labels, link), link->parent->table->name);
    return advisor_note(advisor, &finding);
  }
  return SQLITE_OK;
}

static int advise_gains_of_other_roots(Advisor *advisor, const TableLink *link) {
  const TableRules *child = link->child, *parent = link->parent;
  bool leads = false;
  i64 count = count_crossing(advisor, NULL, link);
  if (count > 0) TRY(key_leads_to_other_root(advisor, advisor_key_of(advisor, link), &leads));
  if (!leads || child->has_roots || child->is_named_in_follow) return SQLITE_OK;
  const char *label = label_of_link(advisor->labels, link), *options = NULL;
  if (parent->is_owned) {
    options = within_if_safe(advisor, child, parent->table);
  } else if (!any_row_lacks_key(advisor, link)) {
    options = advisor_list_option(advisor, "skip", label_part(advisor->labels, child->table->name));
  }
  const char *message = advisor_text(
      advisor, "through %s, rows of %s that are outside the copy would gain rows of %s", label,
      parent->table->name, child->table->name);
  return advisor_note(advisor, &(Finding){{"gains", label, count, message, options}});
}

int advise_gains(Advisor *advisor) {
  if (!advisor_duplicates(advisor)) return SQLITE_OK;
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    const KnownKey *key =
        link->is_followed && !link->embedding ? advisor_key_of(advisor, link) : NULL;
    if (key && link->child != link->parent) TRY(advise_gains_by(advisor, link, key));
  }
  for (const TableLink *link = advisor->rules->links; link && !advisor->is_outdated;
       link = link->next) {
    if (link->child->is_owned && link_passes_deletion(link) && !link_is_skipped_by_name(link) &&
        (link->parent->is_owned || link->parent->is_kept_out))
      TRY(advise_gains_of_other_roots(advisor, link));
  }
  return SQLITE_OK;
}

/* The link through which copies need a row that is left out through EDGES; or NULL. */
static const TableLink *link_needing_referrer(const Advisor *advisor, const SelectedLink *edges) {
  for (int edge = 0; edge < edges->targets.count; edge++) {
    const SelectedRow *row = &edges->child->rows.at[row_of_edge(edges, edge)];
    int target = edges->targets.at[edge];
    if (row->role == ROW_NEEDED && target >= 0 && role_owns(edges->parent->rows.at[target].role))
      return selected_via(advisor->selection, row);
  }
  return NULL;
}

/*
** To need a row that is skipped is an error. If it was our own advice to skip it, "parents" lets in
** just the rows that are needed. Where that cannot reach them, the advice is turned into "follow".
*/
static int let_in_what_is_needed(Advisor *advisor) {
  for (int i = 0; i < advisor->findings.count; i++) {
    Finding *finding = &advisor->findings.at[i];
    const TableLink *link =
        finding->skips_key && finding->key ? advisor_link_of(advisor, finding->key) : NULL;
    const SelectedLink *edges = link ? selected_link(advisor->selection, link) : NULL;
    const TableLink *need = edges && edges->parent ? link_needing_referrer(advisor, edges) : NULL;
    if (!need) continue;
    const char *label = label_of_link(advisor->labels, need), *skipped = finding->advice.subject;
    const char *message =
        advisor_text(advisor, "through %s, copies need some of the rows behind %s", label, skipped);
    if (need->child->is_taken && !need->takes_parent) {
      TRY(advisor_note(
          advisor, &(Finding){{"outside", label, count_pointing_inside(advisor->selection, need),
                               message, advisor_list_option(advisor, "parents", label)}}));
    } else {
      finding->skips_key = false;
      finding->advice.options = advisor_list_option(advisor, "follow", skipped);
      finding->advice.message = message;
      advisor->is_outdated = true;
    }
  }
  return SQLITE_OK;
}

int advise_excluded(Advisor *advisor) {
  if (!advisor->rules->leaves_database) return SQLITE_OK;
  TRY(let_in_what_is_needed(advisor));
  for (const TableRules *rules = advisor->rules->root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(advisor->selection, rules);
    const TableLink *via = NULL;
    i64 count = 0;
    for (int row = 0; row < table->rows.count; row++) {
      if (table->rows.at[row].role != ROW_NEEDED || !table->rows.at[row].is_excluded) continue;
      if (count++ == 0) via = selected_via(advisor->selection, &table->rows.at[row]);
    }
    if (!via || table_is_matched(advisor->rules, rules)) continue;
    const char *label = label_of_link(advisor->labels, via);
    const char *message = advisor_text(
        advisor,
        "through %s, copies need rows of %s that \"skip\" or \"where\" keeps out; let them in,"
        " leave out what needs them, or give that column a rule",
        label, rules->table->name);
    TRY(advisor_note(advisor, &(Finding){{"outside", label, count, message}}));
  }
  return SQLITE_OK;
}

/* Whether the rows of TABLE are roots or belong to roots, so that one which is not is another's. */
static bool table_is_divided_among_roots(const Advisor *advisor, const TableRules *table) {
  return table->has_roots || (table->is_owned && !table_is_shared(&advisor->survey, table->table));
}

/*
** Counts the rows through which LINK first leaves the roots' own. A shared row that only comes
** along can be such a row, as a user is whose `last_team_id` is another team.
*/
static i64 count_leaving_roots(const Advisor *advisor, const TableLink *link) {
  const SelectedLink *edges = selected_link(advisor->selection, link);
  const SelectedTable *child = edges->child;
  i64 count = count_crossing(advisor, NULL, link);
  for (int i = 0; i < child->order.count && !table_is_divided_among_roots(advisor, link->child);
       i++) {
    int row = child->order.at[i];
    count += !role_owns(child->rows.at[row].role) && row_points_outside(edges, row);
  }
  return count;
}

int advise_outside(Advisor *advisor) {
  if (!advisor->rules->leaves_database) return SQLITE_OK;
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (!selected_link(advisor->selection, link) || link_is_replaced(link, false) ||
        !table_is_divided_among_roots(advisor, link->parent))
      continue;
    i64 count = count_leaving_roots(advisor, link);
    if (count == 0) continue;
    const char *label = label_of_link(advisor->labels, link);
    bool is_plain = link->child->is_owned && !link->embedding;
    bool may_drop = is_plain && survey_is_junction(&advisor->survey, link->child->table);
    if (is_plain && !may_drop)
      TRY(key_leads_to_other_root(advisor, advisor_key_of(advisor, link), &may_drop));
    const char *options =
        may_drop ? within_if_safe(advisor, link->child, link->parent->table) : NULL;
    const char *message = advisor_text(
        advisor, "through %s, rows of %s that are not the roots' own would come along%s", label,
        link->parent->table->name, options ? "" : "; to keep them out, give that column a rule");
    TRY(advisor_note(advisor, &(Finding){{"outside", label, count, message, options}}));
  }
  return SQLITE_OK;
}

static const char *describe_loss(const TableLink *link) {
  DeleteAction action = link->foreign_key ? link->foreign_key->on_delete : DELETE_IS_REFUSED;
  if (action == DELETE_SETS_KEY)
    return "a removal would clear %s in rows that stay, and a copy does not carry those links";
  if (action == DELETE_CASCADES)
    return "a removal would have to delete the rows behind %s, which a copy does not carry; it is "
           "refused";
  return "%s would point at nothing in rows that stay, so a removal is refused";
}

int advise_loses(Advisor *advisor) {
  if (advisor_duplicates(advisor)) return SQLITE_OK;
  for (TableLink *link = advisor->rules->links; link; link = link->next) {
    if (!link->parent || !link->parent->is_owned || link->takes_part) continue;
    if (link->is_followed && !link->child->filter && !link->child->is_within) continue;
    i64 count = 0;
    TRY(count_left_behind(advisor->selection, advisor->rules, link, &count));
    if (count == 0) continue;
    const char *label = label_of_link(advisor->labels, link);
    const char *message = advisor_text(advisor, describe_loss(link), label);
    TRY(advisor_note(advisor, &(Finding){{"loses", label, count, message}}));
  }
  return SQLITE_OK;
}
