#include "rows/write/order.h"

#include <limits.h>

#include "base/memory.h"

/*
** How much it matters that a link's target is written first. A cycle is broken where it matters
** least.
*/
typedef enum LinkPriority {
  PRIORITY_NONE,    /* the copy can hold its final value at once */
  PRIORITY_POINTS,  /* it would have to be repointed */
  PRIORITY_OWNS,    /* likewise, and triggers would see a row before its owner */
  PRIORITY_REQUIRED /* there is no stand-in */
} LinkPriority;

typedef enum VisitState { VISIT_NOT_BEGUN, VISIT_UNDER_WAY, VISIT_ENDED } VisitState;

typedef struct OrderFrame {
  WrittenRow row;
  const WrittenLink *next_link;
} OrderFrame;

/* A depth-first search, which puts out each row after those that it points at. */
typedef struct RowOrderer {
  const WrittenTable *tables;
  uint8_t **states; /* a VisitState, by the index of a table and then by row */
  struct {
    OrderFrame *at;
    int count, capacity;
  } stack;
  LinkPriority lowest; /* links of a lower priority are ignored */
  bool met_cycle;
  WrittenRow *out;
} RowOrderer;

static LinkPriority link_priority(const WrittenLink *link) {
  if (link->stand_in == STAND_IN_NEW_KEY) return PRIORITY_NONE;
  if (link->stand_in == STAND_IN_NONE) return PRIORITY_REQUIRED;
  return link->link->is_followed ? PRIORITY_OWNS : PRIORITY_POINTS;
}

static uint8_t *visit_state(const RowOrderer *orderer, WrittenRow row) {
  return &orderer->states[row.table - orderer->tables][row.index];
}

static int orderer_enter(RowOrderer *orderer, WrittenRow row) {
  uint8_t *state = visit_state(orderer, row);
  orderer->met_cycle |= *state == VISIT_UNDER_WAY;
  if (*state != VISIT_NOT_BEGUN) return SQLITE_OK;
  *state = VISIT_UNDER_WAY;
  TRY(ARRAY_RESERVE(&orderer->stack));
  orderer->stack.at[orderer->stack.count++] = (OrderFrame){row, row.table->links};
  return SQLITE_OK;
}

/* Puts out whatever START points at, and then START. */
static int orderer_visit(RowOrderer *orderer, WrittenRow start) {
  TRY(orderer_enter(orderer, start));
  while (orderer->stack.count > 0) {
    OrderFrame *frame = &orderer->stack.at[orderer->stack.count - 1];
    const WrittenLink *link = frame->next_link;
    if (!link) {
      *visit_state(orderer, frame->row) = VISIT_ENDED;
      *orderer->out++ = frame->row;
      orderer->stack.count--;
      continue;
    }
    frame->next_link = link->sibling;
    int target = link->targets[frame->row.index];
    if (target >= 0 && link_priority(link) >= orderer->lowest)
      TRY(orderer_enter(orderer, (WrittenRow){link->parent, target}));
  }
  return SQLITE_OK;
}

static bool waits_for_another_table(const RowWriter *writer, const WrittenTable *table,
                                    const bool *is_listed) {
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    const WrittenTable *parent = link->parent;
    if (parent && parent != table && !is_listed[parent - writer->tables]) return true;
  }
  return false;
}

/* Whole tables, parents first where no cycle forbids it, so that one statement can write each. */
static int list_rows_by_table(RowWriter *writer, WrittenRow *out) {
  bool *is_listed = arena_zeroed(&writer->arena, writer->tables_end - writer->tables, sizeof(bool));
  if (!is_listed) return SQLITE_NOMEM;
  for (;;) {
    WrittenTable *next = NULL;
    for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
      if (is_listed[table - writer->tables]) continue;
      bool is_ready = !waits_for_another_table(writer, table, is_listed);
      if (is_ready || !next) next = table;
      if (is_ready) break;
    }
    if (!next) return SQLITE_OK;
    is_listed[next - writer->tables] = true;
    for (int i = 0; i < rows_to_copy(next)->count; i++)
      *out++ = (WrittenRow){next, rows_to_copy(next)->at[i]};
  }
}

static int orderer_start(RowOrderer *orderer, RowWriter *writer) {
  i64 table_count = writer->tables_end - writer->tables;
  *orderer =
      (RowOrderer){writer->tables, arena_zeroed(&writer->arena, table_count, sizeof(uint8_t *))};
  for (int i = 0; orderer->states && i < table_count; i++)
    orderer->states[i] = arena_zeroed(&writer->arena, writer->tables[i].originals->rows.count, 1);
  return orderer->states ? arena_status(&writer->arena) : SQLITE_NOMEM;
}

int order_rows_for_writing(RowWriter *writer, WrittenRow **rows, int *count) {
  i64 total = 0;
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    total += rows_to_copy(table)->count;
  if (total > INT_MAX) return SQLITE_TOOBIG;
  *count = (int)total;
  *rows = arena_zeroed(&writer->arena, total, sizeof **rows);
  WrittenRow *spare = arena_zeroed(&writer->arena, total, sizeof *spare);
  if (!*rows || !spare) return SQLITE_NOMEM;
  TRY(list_rows_by_table(writer, *rows));
  RowOrderer orderer;
  TRY(orderer_start(&orderer, writer));

  /* A pass that meets a cycle may break it anywhere, so the next one ignores the lowest priority.
   */
  int rc = SQLITE_OK;
  for (orderer.lowest = PRIORITY_POINTS; orderer.lowest <= PRIORITY_REQUIRED; orderer.lowest++) {
    WrittenRow *in = *rows;
    *rows = orderer.out = spare;
    spare = in;
    orderer.met_cycle = false;
    for (int i = 0; i < *count; i++)
      *visit_state(&orderer, in[i]) = VISIT_NOT_BEGUN;
    for (int i = 0; i < *count && rc == SQLITE_OK; i++)
      rc = orderer_visit(&orderer, in[i]);
    assert(rc != SQLITE_OK || orderer.out == *rows + *count);
    if (rc != SQLITE_OK || !orderer.met_cycle) break;
  }
  sqlite3_free(orderer.stack.at);
  return rc;
}
