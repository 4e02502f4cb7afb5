#include "rows/select/selection.h"

#include "base/memory.h"
#include "rows/rules/keys.h"
#include "rows/rules/labels.h"
#include "rows/select/filter.h"
#include "rows/select/gather.h"

static void place_in_tuple(SelectedTable *table, const TableColumn *column) {
  if (table->positions[column->number] >= 0) return;
  table->positions[column->number] = table->columns.count;
  table->columns.at[table->columns.count++] = column;
}

static void place_all_in_tuple(SelectedTable *table, const ColumnSet *set) {
  for (int i = 0; i < set->count; i++)
    place_in_tuple(table, set->at[i]);
}

static int lay_out_tuple(RowSelection *selection, const TableRules *rules) {
  const Table *schema = rules->table;
  SelectedTable *table = selected_table(selection, rules);
  table->rules = rules;
  table->columns.at = arena_zeroed(&selection->arena, schema->column_count, sizeof(void *));
  table->positions = arena_zeroed(&selection->arena, schema->column_count, sizeof(int));
  if (!table->columns.at || !table->positions) return SQLITE_NOMEM;
  memset(table->positions, -1, (size_t)schema->column_count * sizeof(int));
  place_all_in_tuple(table, &schema->identity);
  place_all_in_tuple(table, &schema->key);
  for (const TableLink *link = selection->rules->links; link; link = link->next) {
    if (link->parent == rules) place_all_in_tuple(table, &link->to);
  }
  for (int i = 0; selection->extent == READ_VALUES && i < schema->column_count; i++) {
    if (rules->columns[i].rule == COLUMN_NEXT) place_in_tuple(table, &schema->columns[i]);
  }
  table->held = (Tuples){.key_width = schema->identity.count, .width = table->columns.count};
  for (int i = 0; selection->extent >= READ_LINKS && i < schema->column_count; i++) {
    if (rules->columns[i].is_linked || rules->columns[i].is_examined)
      place_in_tuple(table, &schema->columns[i]);
  }
  table->links_end = table->columns.count;
  for (int i = 0; selection->extent == READ_VALUES && i < schema->column_count; i++)
    place_in_tuple(table, &schema->columns[i]);
  return SQLITE_OK;
}

static int selection_start(RowSelection *selection) {
  const RowRules *rules = selection->rules;
  Arena *arena = &selection->arena;
  if (rules->link_count >= 1 << 19) return SQLITE_TOOBIG; /* for SelectedRow.via */
  selection->tables = arena_zeroed(arena, rules->table_count, sizeof *selection->tables);
  selection->links = arena_zeroed(arena, rules->link_count, sizeof *selection->links);
  selection->filter_runs = arena_zeroed(arena, rules->filter_count, sizeof(void *));
  TRY(arena_status(arena));
  selection->table_count = rules->table_count;
  selection->link_count = rules->link_count;
  for (const TableRules *table = rules->root; table; table = table->next_read)
    TRY(lay_out_tuple(selection, table));
  for (const TableLink *link = rules->links; link; link = link->next) {
    SelectedLink *selected = &selection->links[link->number];
    selected->link = link;
    if (selection->extent == READ_KEYS || !link_needs_targets(link) || !link_is_resolved(link))
      continue;
    selected->child = selected_table(selection, link->child);
    if (link->parent->is_read) selected->parent = selected_table(selection, link->parent);
  }
  return SQLITE_OK;
}

static int order_selected_rows(SelectedTable *table) {
  IndexList *order = &table->order;
  assert(order->count == 0 && table->rows.count == table->held.count);
  tuples_unhash(&table->held);
  order->at = memory_zeroed(table->rows.count, sizeof *order->at);
  if (!order->at) return SQLITE_NOMEM;
  order->capacity = table->rows.count;
  for (int row = 0; row < table->rows.count; row++) {
    if (role_is_copied(table->rows.at[row].role)) order->at[order->count++] = row;
  }
  return tuples_sort(&table->held, 0, table->held.key_width, order->at, order->count);
}

int selection_make(RowSelection *selection, RowDatabase *source, const RowRules *rules,
                   RowExtent extent) {
  assert(source->schema == rules->schema);
  if (extent == READ_KEYS && gather_needs_targets(rules)) extent = READ_LINKS;
  *selection = (RowSelection){source, rules, extent, .spool = {source->connection}};
  TRY(selection_start(selection));
  int rc = gather_all_rows(selection);
  filters_stop(selection); /* their statements must not be reading when a writer starts */
  for (const TableRules *table = rules->root; table && rc == SQLITE_OK; table = table->next_read)
    rc = order_selected_rows(selected_table(selection, table));
  return rc;
}

void selection_clear(RowSelection *selection) {
  if (selection->filter_runs) filters_stop(selection);
  for (int i = 0; i < selection->link_count; i++) {
    index_list_clear(&selection->links[i].targets);
    index_list_clear(&selection->links[i].first_edges);
    index_list_clear(&selection->links[i].edge_rows);
  }
  for (int i = 0; i < selection->table_count; i++) {
    tuples_clear(&selection->tables[i].held);
    sqlite3_free(selection->tables[i].rows.at);
    index_list_clear(&selection->tables[i].order);
  }
  spool_clear(&selection->spool);
  arena_clear(&selection->arena);
  *selection = (RowSelection){0};
}

int selection_read(RowSelection *selection, const SelectedTable *table, int row, RowExtent extent,
                   RowTuple *tuple) {
  assert(extent <= selection->extent);
  while (tuple->capacity < table->columns.count)
    TRY(memory_grow(&tuple->at, &tuple->capacity, sizeof *tuple->at));
  i64 offset = (i64)table->rows.at[row].record;
  int held = table->held.width;
  tuples_read(&table->held, row, tuple->at);
  TRY(spool_read(&selection->spool, &offset, &tuple->links, tuple->at + held,
                 table->links_end - held));
  if (extent == READ_LINKS) return SQLITE_OK;
  return spool_read(&selection->spool, &offset, &tuple->values, tuple->at + table->links_end,
                    table->columns.count - table->links_end);
}

void row_tuple_clear(RowTuple *tuple) {
  sqlite3_free(tuple->at);
  spool_buffer_clear(&tuple->links);
  spool_buffer_clear(&tuple->values);
  *tuple = (RowTuple){0};
}

int selection_has_row(SelectedTable *table, const Value *identity, bool *has) {
  int row;
  TRY(tuples_find(&table->held, identity, &row));
  *has = row >= 0 && role_is_copied(table->rows.at[row].role);
  return SQLITE_OK;
}

int selection_key(const RowSelection *selection, const SelectedTable *table, int row, Value *key) {
  const ColumnSet *columns = &table->rules->table->key;
  int *positions = memory_zeroed(columns->count, sizeof *positions);
  *key = (Value){0};
  if (!positions) return SQLITE_NOMEM;
  for (int i = 0; i < columns->count; i++)
    positions[i] = tuple_position(table, columns->at[i]);
  int rc = key_format_tuple(selection->source->connection, &table->held, row, positions,
                            columns->count, key);
  sqlite3_free(positions);
  return rc;
}

const char *selection_label(const RowSelection *selection, const SelectedTable *table, int row) {
  const Table *schema = table->rules->table;
  Labels *labels = selection->rules->labels;
  Value *key = arena_zeroed(&labels->arena, schema->key.count, sizeof *key);
  for (int i = 0; key && i < schema->key.count; i++)
    key[i] = tuples_value(&table->held, row, tuple_position(table, schema->key.at[i]));
  return key ? label_of_row(labels, schema, key) : "";
}

int selection_refuse_excluded(const RowSelection *selection, const SelectedTable *table, int row) {
  Labels *labels = selection->rules->labels;
  const char *via = label_of_link(labels, selected_via(selection, &table->rows.at[row]));
  return fail(selection->source->connection,
              "%s needs %s in the other database, but \"skip\", \"where\" or \"within\" keeps that"
              " row out; let it in, give it a counterpart with \"map\" or \"match\", or give %s a"
              " rule in \"columns\"",
              via, selection_label(selection, table, row), via);
}
