#include "rows/write/unneeded.h"

#include "base/memory.h"
#include "rows/rules/column_rules.h"

typedef struct NeedSearch {
  RowWriter *writer;
  bool **is_needed; /* by the index of a table, and then by row */
  struct {
    WrittenRow *at;
    int count, capacity;
  } pending; /* needed rows whose links are yet to be followed */
} NeedSearch;

static int need_row(NeedSearch *search, WrittenRow row) {
  bool *is_needed = &search->is_needed[row.table][row.index];
  if (*is_needed || row_is_there(&search->writer->tables[row.table], row.index)) return SQLITE_OK;
  *is_needed = true;
  TRY(ARRAY_RESERVE(&search->pending));
  search->pending.at[search->pending.count++] = row;
  return SQLITE_OK;
}

static int need_targets(NeedSearch *search, WrittenRow row) {
  const WrittenTable *tables = search->writer->tables, *table = &tables[row.table];
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    if (!link->link->takes_parent && link_is_replaced(link->link, row_is_root(table, row.index)))
      continue;
    for (EdgeRange edges = edges_of_row(link->selected, row.index); edges.first < edges.end;
         edges.first++) {
      int target = link->selected->targets.at[edges.first];
      if (target >= 0) TRY(need_row(search, (WrittenRow){(int)(link->parent - tables), target}));
    }
  }
  return SQLITE_OK;
}

static int find_needed_rows(NeedSearch *search) {
  const RowWriter *writer = search->writer;
  for (const WrittenRow *row = writer->order; row < writer->order + writer->order_count; row++) {
    if (writer->tables[row->table].originals->rows.at[row->index].role >= ROW_OWNED)
      TRY(need_row(search, *row));
    while (search->pending.count > 0)
      TRY(need_targets(search, search->pending.at[--search->pending.count]));
  }
  return SQLITE_OK;
}

static int keep_needed_rows(RowWriter *writer, WrittenTable *table, const bool *is_needed) {
  IndexList all = table->rows;
  table->rows = (IndexList){arena_zeroed(&writer->arena, all.count, sizeof(int))};
  if (!table->rows.at) return SQLITE_NOMEM;
  for (const int *row = all.at; row != ARRAY_END(&all); row++) {
    if (is_needed[*row]) {
      table->rows.at[table->rows.count++] = *row;
    } else if (!row_is_there(table, *row)) {
      table->states[*row] = ROW_DROPPED;
    }
  }
  return SQLITE_OK;
}

int unneeded_rows_drop(RowWriter *writer) {
  int table_count = (int)(writer->tables_end - writer->tables);
  Arena arena = {0};
  NeedSearch search = {writer, arena_zeroed(&arena, table_count, sizeof(bool *))};
  for (int i = 0; search.is_needed && i < table_count; i++)
    search.is_needed[i] = arena_zeroed(&arena, writer->tables[i].originals->rows.count, 1);
  int rc = search.is_needed ? arena_status(&arena) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) rc = find_needed_rows(&search);
  for (int i = 0; i < table_count && rc == SQLITE_OK; i++)
    rc = keep_needed_rows(writer, &writer->tables[i], search.is_needed[i]);
  sqlite3_free(search.pending.at);
  arena_clear(&arena);
  return rc;
}
