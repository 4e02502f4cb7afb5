#include "rows/rules/ownership.h"

#include "rows/rules/labels.h"
#include "rows/rules/reading.h"

static bool refers_to_table_kept_out(const TableRules *table) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (link->parent && link->parent->is_kept_out) return true;
  }
  return false;
}

/* An entry that names LINK comes first, then "*", and then the foreign key's ON DELETE. */
static LinkChoice link_choice(const RowRules *rules, const TableLink *link) {
  static const LinkChoice by_action[] = {[DELETE_IS_REFUSED] = LINK_UNDECIDED,
                                         [DELETE_CASCADES] = LINK_FOLLOW,
                                         [DELETE_SETS_KEY] = LINK_SKIP};
  if (link->takes_part) return LINK_SKIP;
  if (link->naming != NAMED_NOWHERE) return link->choice;
  /* The rows of a full-text table have no other way in, so its reference can mean nothing else. */
  if (link->child->table->kind == TABLE_VIRTUAL) return LINK_FOLLOW;
  if (!link->foreign_key || rules->wildcard == LINK_SKIP) return LINK_SKIP;
  if (rules->wildcard == LINK_FOLLOW && !refers_to_table_kept_out(link->child)) return LINK_FOLLOW;
  return by_action[link->foreign_key->on_delete];
}

static bool link_needs_choice(const RowRules *rules, const TableLink *link) {
  /* A link such as card.after_id cannot be what takes its table, unless a root is a card. */
  bool is_idle = link->child == link->parent && !link->child->has_roots;
  return link_choice(rules, link) == LINK_UNDECIDED && !link->is_redundant && !is_idle;
}

/* Takes TABLE because of one that is taken already, or because it has roots if that is TABLE. */
static int take_table(RowRules *rules, TableRules *table, const TableRules *cause, bool as_owned) {
  if (!table->is_taken) {
    TableRules *last = rules->root;
    while (last->next_taken)
      last = last->next_taken;
    if (last != table) last->next_taken = table;
    table->is_taken = true;
    table->origin = cause == table ? table : cause->origin;
    TRY(rules_list_links(rules, table));
  }
  if (!as_owned || table->is_owned) return SQLITE_OK;
  table->is_owned = true;
  return rules_list_referrers(rules, table);
}

/* Goes one step further along each link that allows it. Sets *WENT_FURTHER if any did. */
static int follow_links_once(RowRules *rules, bool ambiguous_too, bool *went_further) {
  for (TableLink *link = rules->links; link; link = link->next) {
    TableRules *parent = link->parent;
    if (!parent) continue;
    if (link->takes_parent && link->child->is_taken &&
        !(link->takes_part ? parent->is_owned : parent->is_taken)) {
      TRY(take_table(rules, parent, link->child, link->takes_part));
      *went_further = true;
    }
    if (link->is_followed || !(parent->is_owned || link->is_followed_for_all)) continue;
    link->is_ambiguous = ambiguous_too && link_needs_choice(rules, link);
    if (!link->is_ambiguous && link_choice(rules, link) != LINK_FOLLOW) continue;
    TRY(take_table(rules, link->child, parent, true));
    link->is_followed = *went_further = true;
  }
  return SQLITE_OK;
}

/*
** A row that "parents" takes owns nothing, unless "follow" names a link to its table as
** "table.column". Marks those links, and returns whether there were any.
*/
static bool follow_links_to_parents(RowRules *rules) {
  bool any = false;
  for (TableLink *link = rules->links; link; link = link->next) {
    if (link->is_followed || link->takes_part) continue;
    if (link->naming != NAMED_BY_COLUMN || link->choice != LINK_FOLLOW) continue;
    if (link->parent && link->parent->is_taken) link->is_followed_for_all = any = true;
  }
  return any;
}

static int follow_links_to_the_end(RowRules *rules, bool ambiguous_too) {
  for (bool went_further = true; went_further;) {
    went_further = false;
    TRY(follow_links_once(rules, ambiguous_too, &went_further));
    if (!went_further) went_further = follow_links_to_parents(rules);
  }
  return SQLITE_OK;
}

static int follow_links_from_roots(RowRules *rules) {
  for (TableRules *table = rules->tables; table; table = table->next) {
    table->is_taken = table->is_owned = false;
    table->next_taken = NULL;
  }
  for (TableLink *link = rules->links; link; link = link->next)
    link->is_followed = link->is_followed_for_all = false;
  for (const RootRows *roots = rules->roots; roots; roots = roots->next)
    TRY(take_table(rules, roots->table, roots->table, true));
  return follow_links_to_the_end(rules, false);
}

/* Whether LINK can be left unfollowed with no need to ask the user. */
static bool link_is_redundant(const RowRules *rules, const TableLink *link) {
  bool is_from_roots = link->child->has_roots, is_to_own_table = link->child == link->parent;
  if (link->child->has_only_roots) return true;
  /* A link such as project.first_card_id only points back into what the roots own. */
  if (is_from_roots && !is_to_own_table && link->parent &&
      (!link->parent->is_taken || link->parent->origin == link->child))
    return true;
  if (!link->child->is_taken) return false;
  for (const TableLink *other = rules->links; other; other = other->next) {
    if (other == link) continue;
    if (other->is_followed && other->child == link->child) return true;
    if (other->takes_parent && other->child->is_taken && other->parent == link->child) return true;
  }
  return false;
}

static int refuse_unresolved_links(RowRules *rules) {
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (!link->child->is_read || !link->parent || link_is_resolved(link)) continue;
    if (!rules->leaves_database && !(link->child->is_taken && link->parent->is_taken)) continue;
    if (!link->parent->is_read) continue;
    return rules_refuse_unresolved(rules, link);
  }
  return SQLITE_OK;
}

int ownership_decide(RowRules *rules) {
  TRY(follow_links_from_roots(rules));
  /* "*" depends on which tables "skip" really keeps out, which only that first pass can tell. */
  bool any_kept_out = false;
  for (TableRules *table = rules->tables; table; table = table->next)
    any_kept_out |= table->is_kept_out = table->is_named_in_skip && !table->is_taken;
  if (any_kept_out) TRY(follow_links_from_roots(rules));
  for (TableLink *link = rules->links; link; link = link->next)
    link->is_redundant = link_is_redundant(rules, link);
  TRY(reading_decide(rules));
  return refuse_unresolved_links(rules);
}

int ownership_widen(RowRules *rules, bool *any_ambiguous) {
  TRY(follow_links_to_the_end(rules, true));
  *any_ambiguous = false;
  for (const TableLink *link = rules->links; link; link = link->next)
    *any_ambiguous |= link->is_ambiguous;
  return *any_ambiguous ? reading_decide(rules) : SQLITE_OK;
}

int ownership_refuse_ambiguous(const RowRules *rules) {
  Labels *labels = rules->labels;
  bool has_one_table = !rules->root->next_taken || !rules->root->next_taken->has_roots;
  sqlite3_str *list = sqlite3_str_new(rules->connection->db);
  for (const TableRules *table = rules->root; table; table = table->next_taken) {
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (!link->is_ambiguous) continue;
      sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? ", " : "",
                          label_as_json(labels, label_of_link(labels, link)));
    }
  }
  return fail(rules->connection,
              "the schema does not say whether %s own%s the rows behind some foreign keys; put each"
              " in \"follow\" to %s its rows or in \"skip\" to leave them: {\"follow\": [%s]}",
              has_one_table ? rules->root->table->name : "the roots", has_one_table ? "s" : "",
              rules->is_removal ? "remove" : "copy",
              arena_own(&labels->arena, sqlite3_str_finish(list)));
}

bool ownership_leaves_referrers(const RowRules *rules, const TableLink *link) {
  return link->parent && link->parent->is_owned && !link->is_followed &&
         !link_needs_choice(rules, link);
}
