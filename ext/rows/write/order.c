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
  int link; /* an index into the writer's `links`, or -1 after the row's last */
  int edge; /* the next of that link, or -1 before its first */
} OrderFrame;

/* A depth-first search, which puts out each row after those that it points at. */
typedef struct RowOrderer {
  const RowWriter *writer;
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
  return &orderer->states[row.table][row.index];
}

/* The index of LINK, or of the first of its siblings that matters; or -1. */
static int next_ordering_link(const RowOrderer *orderer, const WrittenLink *link) {
  while (link && (link->to.count == 0 || link_priority(link) < orderer->lowest))
    link = link->sibling;
  return link ? (int)(link - orderer->writer->links) : -1;
}

static int orderer_enter(RowOrderer *orderer, WrittenRow row) {
  const WrittenTable *table = &orderer->writer->tables[row.table];
  uint8_t *state = visit_state(orderer, row);
  orderer->met_cycle |= *state == VISIT_UNDER_WAY;
  if (*state != VISIT_NOT_BEGUN || table->states[row.index] >= ROW_DROPPED) return SQLITE_OK;
  *state = VISIT_UNDER_WAY;
  TRY(ARRAY_RESERVE(&orderer->stack));
  orderer->stack.at[orderer->stack.count++] =
      (OrderFrame){row, next_ordering_link(orderer, table->links), -1};
  return SQLITE_OK;
}

/* Puts out whatever START points at, and then START. */
static int orderer_visit(RowOrderer *orderer, WrittenRow start) {
  const RowWriter *writer = orderer->writer;
  TRY(orderer_enter(orderer, start));
  while (orderer->stack.count > 0) {
    OrderFrame *frame = &orderer->stack.at[orderer->stack.count - 1];
    if (frame->link < 0) {
      *visit_state(orderer, frame->row) = VISIT_ENDED;
      *orderer->out++ = frame->row;
      orderer->stack.count--;
      continue;
    }
    const WrittenLink *link = &writer->links[frame->link];
    const IndexList *targets = &link->selected->targets;
    int row = frame->row.index;
    int edge = frame->edge < 0 ? edges_of_row(link->selected, row).first : frame->edge;
    bool is_own = edge < targets->count && row_of_edge(link->selected, edge) == row;
    frame->edge = edge + 1;
    if (!is_own || !link->link->embedding)
      *frame = (OrderFrame){frame->row, next_ordering_link(orderer, link->sibling), -1};
    if (is_own && targets->at[edge] >= 0)
      TRY(orderer_enter(orderer,
                        (WrittenRow){(int)(link->parent - writer->tables), targets->at[edge]}));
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

/* Chooses *NEXT, which is NULL at the end. Returns whether all its parents came before it. */
static bool list_next_table(const RowWriter *writer, bool *is_listed, const WrittenTable **next) {
  bool is_ready = false;
  *next = NULL;
  for (WrittenTable *table = writer->tables; !is_ready && table < writer->tables_end; table++) {
    if (is_listed[table - writer->tables]) continue;
    is_ready = !waits_for_another_table(writer, table, is_listed);
    if (is_ready || !*next) *next = table;
  }
  if (*next) is_listed[*next - writer->tables] = true;
  return is_ready;
}

int order_keeps_tables_whole(RowWriter *writer, bool *keeps_whole) {
  bool *is_listed = arena_zeroed(&writer->arena, writer->tables_end - writer->tables, sizeof(bool));
  if (!is_listed) return SQLITE_NOMEM;
  const WrittenTable *next;
  while (list_next_table(writer, is_listed, &next))
    continue;
  *keeps_whole = next == NULL;
  return SQLITE_OK;
}

/* Whole tables, so that one statement can write each. */
static int list_rows_by_table(RowWriter *writer, WrittenRow *out) {
  bool *is_listed = arena_zeroed(&writer->arena, writer->tables_end - writer->tables, sizeof(bool));
  if (!is_listed) return SQLITE_NOMEM;
  for (;;) {
    const WrittenTable *next;
    list_next_table(writer, is_listed, &next);
    if (!next) return SQLITE_OK;
    for (int i = 0; i < rows_to_copy(next)->count; i++)
      *out++ = (WrittenRow){(int)(next - writer->tables), rows_to_copy(next)->at[i]};
  }
}

static int orderer_start(RowOrderer *orderer, RowWriter *writer) {
  i64 table_count = writer->tables_end - writer->tables;
  *orderer = (RowOrderer){writer, arena_zeroed(&writer->arena, table_count, sizeof(uint8_t *))};
  for (int i = 0; orderer->states && i < table_count; i++)
    orderer->states[i] = arena_zeroed(&writer->arena, writer->tables[i].originals->rows.count, 1);
  return orderer->states ? arena_status(&writer->arena) : SQLITE_NOMEM;
}

/* A pass that meets a cycle may break it anywhere, so the next one ignores the lowest priority. */
static int order_by_links(RowWriter *writer) {
  RowOrderer orderer;
  TRY(orderer_start(&orderer, writer));
  int count = writer->order_count;
  WrittenRow *spare = memory_zeroed(count, sizeof *spare);
  int rc = spare ? SQLITE_OK : SQLITE_NOMEM;
  for (orderer.lowest = PRIORITY_POINTS; spare && orderer.lowest <= PRIORITY_REQUIRED;
       orderer.lowest++) {
    WrittenRow *in = writer->order;
    writer->order = orderer.out = spare;
    spare = in;
    orderer.met_cycle = false;
    for (int i = 0; i < count; i++)
      *visit_state(&orderer, in[i]) = VISIT_NOT_BEGUN;
    for (int i = 0; i < count && rc == SQLITE_OK; i++)
      rc = orderer_visit(&orderer, in[i]);
    assert(rc != SQLITE_OK || orderer.out == writer->order + count);
    if (rc != SQLITE_OK || !orderer.met_cycle) break;
  }
  sqlite3_free(spare);
  sqlite3_free(orderer.stack.at);
  return rc;
}

int order_rows_for_writing(RowWriter *writer) {
  i64 total = 0;
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    total += rows_to_copy(table)->count;
  if (total > INT_MAX) return SQLITE_TOOBIG;
  sqlite3_free(writer->order);
  writer->order = memory_zeroed(total, sizeof *writer->order);
  writer->order_count = (int)total;
  if (!writer->order) return SQLITE_NOMEM;
  TRY(list_rows_by_table(writer, writer->order));
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    if (link->to.count > 0 && link_priority(link) != PRIORITY_NONE) return order_by_links(writer);
  }
  return SQLITE_OK;
}
