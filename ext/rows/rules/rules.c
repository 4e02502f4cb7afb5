#include "rows/rules/rules.h"

#include "rows/rules/labels.h"

/* The columns of TABLE that have the COUNT NAMES. A name that it lacks is left out of *SET. */
static int find_named_columns(RowRules *rules, const Table *table, const char **names, int count,
                              ColumnSet *set) {
  *set = (ColumnSet){.at = arena_zeroed(&rules->arena, count, sizeof *set->at)};
  if (!set->at) return SQLITE_NOMEM;
  for (int i = 0; i < count; i++) {
    const TableColumn *column = table_column_named(table, names[i]);
    if (column) set->at[set->count++] = column;
  }
  return SQLITE_OK;
}

static int find_referring_columns(RowRules *rules, TableLink *link) {
  const Table *child = link->child->table;
  TRY(find_named_columns(rules, child, link->from_names, link->width, &link->from));
  if (link->from.count != link->width) return row_schema_refuse_changed(rules->schema, child);
  for (int i = 0; i < link->width; i++) {
    ColumnRules *column = column_rules(link->child, link->from.at[i]);
    column->is_linked = true;
    column->foreign_keys += link->foreign_key != NULL;
  }
  return SQLITE_OK;
}

TableRules *rules_table(RowRules *rules, const Table *table) {
  TableRules **place = &rules->tables;
  while (*place && (*place)->table != table)
    place = &(*place)->next;
  if (*place) return *place;
  *place = arena_zeroed(&rules->arena, 1, sizeof **place);
  if (*place) **place = (TableRules){table, .number = rules->table_count++};
  return *place;
}

/* The order of the links must not depend on the order in which a call meets their tables. */
static bool link_precedes(const TableLink *link, const TableLink *added) {
  return !added->foreign_key || (link->foreign_key && link->foreign_key < added->foreign_key);
}

int rules_add_link(RowRules *rules, const TableLink *model, TableLink **link) {
  assert(!model->next && !model->sibling);
  *link = arena_zeroed(&rules->arena, 1, sizeof **link);
  if (!*link) return SQLITE_NOMEM;
  **link = *model;
  (*link)->number = rules->link_count++;
  TableLink **place = &rules->links;
  while (*place && link_precedes(*place, *link))
    place = &(*place)->next;
  (*link)->next = *place;
  *place = *link;
  for (place = &model->child->links; *place; place = &(*place)->sibling)
    continue;
  *place = *link;
  return model->child->columns ? find_referring_columns(rules, *link) : SQLITE_OK;
}

int rules_list_links(RowRules *rules, TableRules *table) {
  if (table->has_all_links) return SQLITE_OK;
  table->has_all_links = true;
  for (int i = 0; i < table->table->foreign_key_count; i++) {
    const ForeignKey *key = &table->table->foreign_keys[i];
    TableLink *link, model = {.child = table,
                              .parent = key->parent ? rules_table(rules, key->parent) : NULL,
                              .foreign_key = key,
                              .width = key->width,
                              .from_names = key->from_names,
                              .to_names = key->to_names};
    TRY(arena_status(&rules->arena));
    TRY(rules_add_link(rules, &model, &link));
  }
  return SQLITE_OK;
}

int rules_list_referrers(RowRules *rules, const TableRules *table) {
  for (const ForeignKey *key = table->table->referring_keys; key; key = key->sibling) {
    TableRules *child = rules_table(rules, key->child);
    TRY(child ? rules_list_links(rules, child) : SQLITE_NOMEM);
  }
  return SQLITE_OK;
}

int rules_open_table(RowRules *rules, TableRules *table) {
  if (table->columns) return SQLITE_OK;
  TRY(row_schema_require_table(rules->schema, table->table));
  TRY(rules_list_links(rules, table));
  table->columns = arena_zeroed(&rules->arena, table->table->column_count, sizeof(ColumnRules));
  if (!table->columns) return SQLITE_NOMEM;
  for (TableLink *link = table->links; link; link = link->sibling)
    TRY(find_referring_columns(rules, link));
  return SQLITE_OK;
}

int rules_resolve_link(RowRules *rules, TableLink *link) {
  assert(link->parent);
  if (link_is_resolved(link)) return SQLITE_OK;
  TRY(rules_open_table(rules, link->child));
  TRY(rules_open_table(rules, link->parent));
  const Table *parent = link->parent->table;
  ColumnSet to = parent->key;
  if (link->to_names) TRY(find_named_columns(rules, parent, link->to_names, link->width, &to));
  if (to.count == link->width && table_is_unique_in(parent, &to)) link->to = to;
  return SQLITE_OK;
}

int rules_refuse_unresolved(const RowRules *rules, const TableLink *link) {
  return fail(rules->connection,
              "%s refers to columns of %s that are neither its primary key nor UNIQUE",
              label_of_link(rules->labels, link), link->parent->table->name);
}

/*
** A link to a table that is not read matters only if it shares a column with another foreign key,
** as (tenant, a) and (tenant, b) do. Pointing the other key at a copy would then change this one.
*/
bool link_needs_targets(const TableLink *link) {
  if (!link->child->is_read || !link->parent) return false;
  bool shares_column = false;
  for (int i = 0; link->foreign_key && i < link->width; i++)
    shares_column |= column_rules(link->child, link->from.at[i])->foreign_keys > 1;
  return link->parent->is_read || shares_column;
}

void rules_start(RowRules *rules, Labels *labels, const RowSchema *schema) {
  *rules = (RowRules){labels->connection, schema, labels, .values = {.key_width = 1, .width = 1}};
}

void rules_clear(RowRules *rules) {
  for (TableRules *table = rules->tables; table; table = table->next)
    tuples_clear(&table->map);
  for (RootRows *roots = rules->roots; roots; roots = roots->next)
    tuples_clear(&roots->keys);
  tuples_clear(&rules->values);
  arena_clear(&rules->arena);
  *rules = (RowRules){0};
}
