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

int rules_open_table(RowRules *rules, TableRules *table) {
  if (table->columns) return SQLITE_OK;
  TRY(row_schema_require_table(rules->schema, table->table));
  table->columns = arena_zeroed(&rules->arena, table->table->column_count, sizeof(ColumnRules));
  if (!table->columns) return SQLITE_NOMEM;
  for (TableLink *link = table->links; link; link = link->sibling)
    TRY(find_referring_columns(rules, link));
  return SQLITE_OK;
}

int rules_add_link(RowRules *rules, const TableLink *model, TableLink **link) {
  assert(!model->next && !model->sibling);
  *link = arena_zeroed(&rules->arena, 1, sizeof **link);
  if (!*link) return SQLITE_NOMEM;
  **link = *model;
  (*link)->number = rules->link_count++;
  *(rules->last_link ? &rules->last_link->next : &rules->links) = *link;
  rules->last_link = *link;
  TableLink **end = &model->child->links;
  while (*end)
    end = &(*end)->sibling;
  *end = *link;
  return model->child->columns ? find_referring_columns(rules, *link) : SQLITE_OK;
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

/*
** A link to a table that is not taken matters only if it shares a column with another foreign key,
** as (tenant, a) and (tenant, b) do. Pointing the other key at a copy would then change this one.
*/
bool link_needs_targets(const TableLink *link) {
  if (!link->child->is_taken || !link->parent) return false;
  bool shares_column = false;
  for (int i = 0; link->foreign_key && i < link->width; i++)
    shares_column |= column_rules(link->child, link->from.at[i])->foreign_keys > 1;
  return link->parent->is_taken || shares_column;
}

int rules_start(RowRules *rules, Labels *labels, const RowSchema *schema, const Table *root) {
  *rules = (RowRules){labels->connection, schema, labels, .values = {.key_width = 1, .width = 1}};
  rules->tables = arena_zeroed(&rules->arena, schema->table_count, sizeof *rules->tables);
  if (!rules->tables) return SQLITE_NOMEM;
  for (int i = 0; i < schema->table_count; i++)
    rules->tables[i].table = &schema->tables[i];
  for (int i = 0; i < schema->foreign_key_count; i++) {
    const ForeignKey *key = &schema->foreign_keys[i];
    TableLink *link, model = {.child = &rules->tables[key->child->number],
                              .parent = key->parent ? &rules->tables[key->parent->number] : NULL,
                              .foreign_key = key,
                              .width = key->width,
                              .from_names = key->from_names,
                              .to_names = key->to_names};
    TRY(rules_add_link(rules, &model, &link));
  }
  rules->root = &rules->tables[root->number];
  return rules_open_table(rules, rules->root);
}

void rules_clear(RowRules *rules) {
  tuples_clear(&rules->values);
  arena_clear(&rules->arena);
}
