#include "rows/rules/ownership.h"

#include "rows/rules/labels.h"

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
  if (link->naming != NAMED_NOWHERE) return link->choice;
  if (!link->foreign_key || rules->wildcard == LINK_SKIP) return LINK_SKIP;
  if (rules->wildcard == LINK_FOLLOW && !refers_to_table_kept_out(link->child)) return LINK_FOLLOW;
  return by_action[link->foreign_key->on_delete];
}

static bool link_needs_choice(const RowRules *rules, const TableLink *link) {
  return link_choice(rules, link) == LINK_UNDECIDED && !link->is_redundant;
}

static void take_table(RowRules *rules, TableRules *table) {
  if (table->is_taken) return;
  TableRules *last = rules->root;
  while (last->next_taken)
    last = last->next_taken;
  last->next_taken = table;
  table->is_taken = true;
}

/* Goes one step further along each link that allows it. Returns whether any did. */
static bool follow_links_once(RowRules *rules, bool ambiguous_too) {
  bool went_further = false;
  for (TableLink *link = rules->links; link; link = link->next) {
    if (!link->parent) continue;
    if (link->takes_parent && link->child->is_taken && !link->parent->is_taken) {
      take_table(rules, link->parent);
      went_further = true;
    }
    if (link->is_followed || !(link->parent->is_owned || link->is_followed_for_all)) continue;
    link->is_ambiguous = ambiguous_too && link_needs_choice(rules, link);
    if (!link->is_ambiguous && link_choice(rules, link) != LINK_FOLLOW) continue;
    take_table(rules, link->child);
    link->is_followed = link->child->is_owned = went_further = true;
  }
  return went_further;
}

/*
** A row that "parents" takes owns nothing, unless "follow" names a link to its table as
** "table.column". Marks those links, and returns whether there were any.
*/
static bool follow_links_to_parents(RowRules *rules) {
  bool any = false;
  for (TableLink *link = rules->links; link; link = link->next) {
    if (link->is_followed || link->naming != NAMED_BY_COLUMN || link->choice != LINK_FOLLOW)
      continue;
    if (link->parent && link->parent->is_taken) link->is_followed_for_all = any = true;
  }
  return any;
}

static void follow_links_to_the_end(RowRules *rules, bool ambiguous_too) {
  while (follow_links_once(rules, ambiguous_too) || follow_links_to_parents(rules))
    continue;
}

static void follow_links_from_root(RowRules *rules) {
  for (int i = 0; i < rules->schema->table_count; i++) {
    TableRules *table = &rules->tables[i];
    table->is_taken = table->is_owned = table == rules->root;
    table->next_taken = NULL;
  }
  for (TableLink *link = rules->links; link; link = link->next)
    link->is_followed = link->is_followed_for_all = false;
  follow_links_to_the_end(rules, false);
}

/* Whether LINK can be left unfollowed with no need to ask the user. */
static bool link_is_redundant(const RowRules *rules, const TableLink *link) {
  bool is_from_roots = link->child == rules->root, is_to_own_table = link->child == link->parent;
  /* A link such as project.first_card_id only points back into what the root owns. */
  if (is_from_roots && !is_to_own_table) return true;
  /* One such as card.after_id cannot be what takes its table, unless the root is a card. */
  if (is_to_own_table && !is_from_roots) return true;
  if (!link->child->is_taken) return false;
  for (const TableLink *other = rules->links; other; other = other->next) {
    if (other == link) continue;
    if (other->is_followed && other->child == link->child) return true;
    if (other->takes_parent && other->child->is_taken && other->parent == link->child) return true;
  }
  return false;
}

static int open_taken_tables(RowRules *rules) {
  for (TableRules *table = rules->root; table; table = table->next_taken)
    TRY(rules_open_table(rules, table));
  for (TableLink *link = rules->links; link; link = link->next) {
    if (link_needs_targets(link)) TRY(rules_resolve_link(rules, link));
  }
  return SQLITE_OK;
}

int ownership_decide(RowRules *rules) {
  /* "*" depends on which tables "skip" really keeps out, so a first pass finds those. */
  follow_links_from_root(rules);
  for (int i = 0; i < rules->schema->table_count; i++)
    rules->tables[i].is_kept_out = rules->tables[i].is_named_in_skip && !rules->tables[i].is_taken;
  follow_links_from_root(rules);
  for (TableLink *link = rules->links; link; link = link->next)
    link->is_redundant = link_is_redundant(rules, link);
  TRY(open_taken_tables(rules));
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (!link->child->is_taken || !link->parent || !link->parent->is_taken) continue;
    if (link_is_resolved(link)) continue;
    return fail(rules->connection,
                "%s refers to columns of %s that are neither its primary key nor UNIQUE",
                label_of_link(rules->labels, link), link->parent->table->name);
  }
  return SQLITE_OK;
}

int ownership_widen(RowRules *rules, bool *any_ambiguous) {
  follow_links_to_the_end(rules, true);
  *any_ambiguous = false;
  for (const TableLink *link = rules->links; link; link = link->next)
    *any_ambiguous |= link->is_ambiguous;
  return *any_ambiguous ? open_taken_tables(rules) : SQLITE_OK;
}

int ownership_refuse_ambiguous(const RowRules *rules) {
  Labels *labels = rules->labels;
  const char *owner = rules->root->table->name;
  sqlite3_str *list = sqlite3_str_new(rules->connection->db);
  for (const TableRules *table = rules->root; table; table = table->next_taken) {
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (!link->is_ambiguous) continue;
      sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? ", " : "",
                          label_as_json(labels, label_of_link(labels, link)));
    }
  }
  return fail(rules->connection,
              "the schema does not say whether %s owns the rows behind some foreign keys; put each"
              " in \"follow\" to copy its rows or in \"skip\" to leave them: {\"follow\": [%s]}",
              owner, arena_own(&labels->arena, sqlite3_str_finish(list)));
}

bool ownership_leaves_referrers(const RowRules *rules, const TableLink *link) {
  return link->parent && link->parent->is_owned && !link->is_followed &&
         !link_needs_choice(rules, link);
}
