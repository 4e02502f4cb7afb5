#include "rows/rules/reading.h"

#include "rows/rules/column_rules.h"

static int read_table_too(RowRules *rules, TableRules *table) {
  if (table->is_read) return SQLITE_OK;
  TableRules *last = rules->root;
  assert(last);
  while (last->next_read)
    last = last->next_read;
  if (last != table) last->next_read = table;
  table->is_read = true;
  TRY(rules_open_table(rules, table));
  return wildcard_rules_apply(rules, table);
}

/* Whether CASCADE keys may lead from a row of TABLE to a copied row, though it is not copied. */
static bool table_may_leave_rows(const TableRules *table, const bool *may_leave) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (!link_passes_deletion(link)) continue;
    if (may_leave[link->parent->number]) return true;
    if (link->parent->is_owned && (!link->is_followed || table->filter || table->is_within))
      return true;
  }
  return false;
}

/* Lists the links of each table that CASCADE keys lead to from one that is taken. */
static int list_cascading_ancestors(RowRules *rules) {
  for (int before = -1; before != rules->link_count;) {
    before = rules->link_count;
    for (const TableLink *link = rules->links; link; link = link->next) {
      if (link_passes_deletion(link)) TRY(rules_list_links(rules, link->parent));
    }
  }
  return SQLITE_OK;
}

static bool any_row_is_kept_out(const RowRules *rules) {
  bool any = rules->wildcard == LINK_SKIP;
  for (const TableRules *table = rules->tables; table; table = table->next)
    any |= table->is_named_in_skip || table->filter || table->is_within;
  return any;
}

static int trace_rows_left_behind(RowRules *rules) {
  TRY(list_cascading_ancestors(rules));
  bool *may_leave = arena_zeroed(&rules->arena, rules->table_count, sizeof *may_leave);
  if (!may_leave) return SQLITE_NOMEM;
  for (bool found_more = true; found_more;) {
    found_more = false;
    for (const TableRules *table = rules->tables; table; table = table->next) {
      if (!may_leave[table->number] && table_may_leave_rows(table, may_leave))
        may_leave[table->number] = found_more = true;
    }
  }
  /* The loop meets each table that it adds. */
  for (TableRules *table = rules->root; table; table = table->next_read) {
    for (TableLink *link = table->links; link; link = link->sibling) {
      if (!link_passes_deletion(link) || !may_leave[link->parent->number]) continue;
      link->is_traced = true;
      link->prunes = !table->is_named_in_follow && !link_is_skipped_by_name(link);
      TRY(read_table_too(rules, link->parent));
    }
  }
  return SQLITE_OK;
}

static int read_all_parents(RowRules *rules) {
  for (TableRules *table = rules->root; table; table = table->next_read) {
    for (TableLink *link = table->links; link; link = link->sibling) {
      if (link->parent && !link_is_replaced(link, false)) TRY(read_table_too(rules, link->parent));
    }
  }
  return SQLITE_OK;
}

int reading_decide(RowRules *rules) {
  for (TableRules *table = rules->root; table; table = table->next_taken)
    TRY(read_table_too(rules, table));
  if (rules->prunes && any_row_is_kept_out(rules)) TRY(trace_rows_left_behind(rules));
  for (TableRules *table = rules->tables; table; table = table->next) {
    if (table->map.count > 0 || table->is_seeded) TRY(read_table_too(rules, table));
  }
  if (rules->leaves_database) TRY(read_all_parents(rules));
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (link_may_share_parts(rules, link)) TRY(read_table_too(rules, link->child));
  }
  for (TableLink *link = rules->links; link; link = link->next) {
    if (link_needs_targets(link)) TRY(rules_resolve_link(rules, link));
  }
  return wildcard_rules_check(rules);
}
