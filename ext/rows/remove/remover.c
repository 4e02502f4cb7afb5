#include "rows/remove/remover.h"

/*
** A DELETE lists its rows in memory first, so a large table takes several. Each may scan the table
** if ANALYZE saw it when it was tiny, so their number has a limit.
*/
enum { SMALLEST_FULL_BATCH = 4096, MOST_FULL_BATCHES = 16 };

/* Adds CHANGE to the count of each row that one of the COUNT ROWS points at through LINK. */
static void change_edge_counts(RowRemover *remover, const TableLink *link, const int *rows,
                               int count, int change) {
  const SelectedLink *selected = selected_link(remover->selection, link);
  RemovedTable *parent = &remover->tables[link->parent->number];
  for (int i = 0; i < count; i++) {
    for (EdgeRange edges = edges_of_row(selected, rows[i]); edges.first < edges.end;
         edges.first++) {
      int target = edge_holds_back(selected, edges.first);
      if (target < 0) continue;
      parent->edges_in[target] += change;
      if (link->child != link->parent) parent->edges_from_others += change;
      if (parent->edges_in[target] == 0) parent->queue[parent->queued++] = target;
    }
  }
}

static void release_targets(RowRemover *remover, const RemovedTable *table, const int *rows,
                            int count) {
  for (const TableLink *link = table->selected->rules->links; link; link = link->sibling) {
    if (remover->is_counted[link->number]) change_edge_counts(remover, link, rows, count, -1);
  }
}

/*
** One statement deletes its rows in an order of its own. That does no harm unless a trigger sees
** it, or a key to the same table acts at once. A CASCADE does, but only its depth has a limit.
*/
static int most_chained_rows(const RowRemover *remover, const TableRules *table) {
  if (table->table->has_triggers) return 0;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    const ForeignKey *key = link->foreign_key;
    if (link->parent != table || !key || !remover->is_counted[link->number]) continue;
    if (key->restricts || key->on_delete == DELETE_SETS_KEY) return 0;
  }
  return sqlite3_limit(table->table->connection->db, SQLITE_LIMIT_TRIGGER_DEPTH, -1) / 4;
}

static int delete_next_batch(RowRemover *remover, RemovedTable *table) {
  const SelectedTable *selected = table->selected;
  int most = SMALLEST_FULL_BATCH + selected->order.count / MOST_FULL_BATCHES;
  int ready = table->queued - table->deleted;
  IndexList rows = {table->queue + table->deleted, ready < most ? ready : most};
  release_targets(remover, table, rows.at, rows.count);
  for (int i = 0; i < table->most_chained && table->deleted + rows.count < table->queued; i++)
    release_targets(remover, table, &rows.at[rows.count++], 1);
  table->deleted += rows.count;
  remover->rows_left -= rows.count;
  RowBatch batch = remover_batch(remover, table, &rows);
  return batch_delete(&batch, &table->texts);
}

/*
** Rows that wait only for each other can go in one statement, if SQLite checks their keys at its
** end. Level by level, each statement would journal the same pages again.
*/
static bool table_can_go_whole(const RowRemover *remover, const RemovedTable *table) {
  if (!table->selected || table->deleted > 0 || table->edges_from_others > 0) return false;
  const TableRules *rules = table->selected->rules;
  if (table->queued == table->selected->order.count || rules->table->has_triggers) return false;
  for (const TableLink *link = rules->links; link; link = link->sibling) {
    const ForeignKey *key = link->foreign_key;
    if (link->parent != rules || !key || !remover->is_counted[link->number]) continue;
    if (key->restricts || key->on_delete != DELETE_IS_REFUSED) return false;
  }
  return true;
}

int remover_delete_ready(RowRemover *remover) {
  for (i64 before = -1; before != remover->rows_left;) {
    before = remover->rows_left;
    /* The rules mostly meet a table after its parents. */
    for (int i = remover->selection->table_count - 1; i >= 0; i--) {
      RemovedTable *table = &remover->tables[i];
      if (table_can_go_whole(remover, table))
        TRY(remover_delete_waiting(remover, table, &table->selected->order));
      while (table->deleted < table->queued)
        TRY(delete_next_batch(remover, table));
    }
  }
  return SQLITE_OK;
}

RowBatch remover_batch(const RowRemover *remover, const RemovedTable *table,
                       const IndexList *rows) {
  return (RowBatch){remover->selection->source, table->selected->rules->table,
                    &table->selected->held, rows->at, rows->count};
}

int remover_delete_waiting(RowRemover *remover, RemovedTable *table, const IndexList *rows) {
  RowBatch batch = remover_batch(remover, table, rows);
  batch.is_indivisible = true;
  TRY(batch_delete(&batch, &table->texts));
  for (int i = 0; i < rows->count; i++)
    table->edges_in[rows->at[i]] = 0; /* from here it only falls, so the row is never queued */
  table->deleted = table->queued = table->selected->order.count;
  remover->rows_left -= rows->count;
  release_targets(remover, table, rows->at, rows->count);
  return SQLITE_OK;
}

void remover_ignore_link(RowRemover *remover, const TableLink *link, const IndexList *rows) {
  assert(remover->is_counted[link->number]);
  remover->is_counted[link->number] = false;
  change_edge_counts(remover, link, rows->at, rows->count, -1);
}

static bool connection_checks_keys(const Connection *connection) {
  int is_on = false;
  sqlite3_db_config(connection->db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &is_on);
  return is_on;
}

static bool any_taken_table_has_triggers(const RowRules *rules) {
  const TableRules *table = rules->root;
  while (table && !table->table->has_triggers)
    table = table->next_taken;
  return table != NULL;
}

bool remover_needs_order(const RowRules *rules) {
  return connection_checks_keys(rules->connection) || any_taken_table_has_triggers(rules);
}

static void count_edges(RowRemover *remover) {
  const RowSelection *selection = remover->selection;
  bool has_triggers = any_taken_table_has_triggers(selection->rules);
  for (const TableLink *link = selection->rules->links; link; link = link->next) {
    const SelectedLink *selected = selected_link(selection, link);
    if (!selected || !selected->parent || selected->parent->order.count == 0) continue;
    if (!has_triggers && !(remover->checks_keys && link->foreign_key)) continue;
    remover->is_counted[link->number] = true;
    change_edge_counts(remover, link, selected->child->order.at, selected->child->order.count, 1);
  }
}

static void queue_ready_rows(const RowRemover *remover, RemovedTable *table) {
  const IndexList *order = &table->selected->order;
  table->most_chained = most_chained_rows(remover, table->selected->rules);
  for (int i = 0; i < order->count; i++) {
    if (table->edges_in[order->at[i]] == 0) table->queue[table->queued++] = order->at[i];
  }
}

int remover_start(RowRemover *remover, RowSelection *selection) {
  *remover =
      (RowRemover){selection, .checks_keys = connection_checks_keys(selection->source->connection)};
  Arena *arena = &remover->arena;
  remover->tables = arena_zeroed(arena, selection->table_count, sizeof *remover->tables);
  remover->is_counted = arena_zeroed(arena, selection->rules->link_count, sizeof(bool));
  for (int i = 0; remover->tables && i < selection->table_count; i++) {
    const SelectedTable *selected = &selection->tables[i];
    if (selected->order.count == 0) continue;
    remover->tables[i] =
        (RemovedTable){selected, arena_zeroed(arena, selected->rows.count, sizeof(int)),
                       arena_zeroed(arena, selected->order.count, sizeof(int))};
    remover->rows_left += selected->order.count;
  }
  if (!remover->tables || !remover->is_counted || arena->failed) return SQLITE_NOMEM;
  count_edges(remover);
  for (int i = 0; i < selection->table_count; i++) {
    if (remover->tables[i].selected) queue_ready_rows(remover, &remover->tables[i]);
  }
  return SQLITE_OK;
}

void remover_clear(RowRemover *remover) {
  arena_clear(&remover->arena);
}
