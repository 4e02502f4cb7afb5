#include "rows/select/selection.h"

#include "base/memory.h"
#include "rows/select/filter.h"
#include "rows/select/gather.h"
#include "rows/select/keys.h"
#include "rows/select/within.h"

int selection_start(RowSelection *selection, RowDatabase *source, const RowRules *rules) {
  assert(source->schema == rules->schema);
  *selection = (RowSelection){source, rules,
                              memory_zeroed(rules->schema->table_count, sizeof(SelectedTable)),
                              memory_zeroed(rules->link_count, sizeof *selection->targets),
                              memory_zeroed(rules->filter_count, sizeof *selection->filter_runs)};
  if (!selection->tables || !selection->targets || !selection->filter_runs) return SQLITE_NOMEM;
  for (const TableRules *table = rules->root; table; table = table->next_taken) {
    selected_table(selection, table)->tuples =
        (Tuples){.key_width = table->table->identity.count, .width = row_tuple_width(table->table)};
  }
  return SQLITE_OK;
}

void selection_clear(RowSelection *selection) {
  const RowRules *rules = selection->rules;
  if (selection->filter_runs) filters_stop(selection);
  for (int i = 0; selection->targets && i < rules->link_count; i++)
    sqlite3_free(selection->targets[i]);
  for (const TableRules *table = selection->tables ? rules->root : NULL; table;
       table = table->next_taken) {
    SelectedTable *selected = selected_table(selection, table);
    tuples_clear(&selected->tuples);
    sqlite3_free(selected->rows.at);
    index_list_clear(&selected->order);
  }
  sqlite3_free(selection->filter_runs);
  sqlite3_free(selection->targets);
  sqlite3_free(selection->tables);
  *selection = (RowSelection){0};
}

static void write_root_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const Table *table = owner;
  query_select_tuple(sql, table, "c");
  query_table(sql, " FROM ", schema, table, "c WHERE ");
  query_is_fed(sql, &table->key, "c");
}

int selection_add_root(RowSelection *selection, const Value *key, int *row) {
  RowDatabase *source = selection->source;
  const Table *table = selection->rules->root->table;
  Tuples keys = {.key_width = table->key.count, .width = table->key.count};
  sqlite3_stmt *stmt = NULL;
  int rc = key_parse(source->connection, key, &keys);
  RowFeed feed = {.tuples = &keys};
  if (rc == SQLITE_OK) rc = query_open(source, write_root_query, table, &feed, &stmt);
  if (statement_next(source->connection, stmt, &rc)) {
    rc = gather_root(selection, stmt, row);
  } else if (rc == SQLITE_OK) {
    ValueLabel label;
    rc = fail(source->connection, "%s has no row with the key %s", table->name,
              value_label(key, &label));
  }
  statement_close(stmt, rc);
  tuples_clear(&keys);
  return rc;
}

static int order_selected_rows(SelectedTable *table) {
  IndexList *order = &table->order;
  assert(order->count == 0 && table->rows.count == table->tuples.count);
  for (int row = 0; row < table->rows.count; row++) {
    if (table->rows.at[row].role != ROW_LEFT_OUT) TRY(index_list_add(order, row));
  }
  TRY(tuples_sort(&table->tuples, 0, table->tuples.key_width, order->at, order->count));
  for (int i = 0; i < order->count; i++)
    table->rows.at[order->at[i]].position = i;
  return SQLITE_OK;
}

int selection_complete(RowSelection *selection) {
  TRY(gather_from_roots(selection));
  filters_stop(selection); /* their statements must not be reading when the writer starts */
  TRY(within_apply(selection));
  for (const TableRules *table = selection->rules->root; table; table = table->next_taken)
    TRY(order_selected_rows(selected_table(selection, table)));
  return SQLITE_OK;
}
