/*
** SQLite does not say which keys are deferred, nor what a CHECK allows. So the ways to break a
** cycle are tried, the least noticeable first. A statement that fails has undone itself.
*/
#include "rows/remove/cycles.h"

#include "base/sqlite_message.h"
#include "rows/rules/labels.h"

typedef enum CycleBreak {
  BREAK_BY_IGNORING,    /* SQLite does not check the link */
  BREAK_BY_QUIET_NULL,  /* set the key to NULL, in a table without triggers */
  BREAK_BY_DELETING,    /* delete the parents, which works if the key is deferred or cascades */
  BREAK_BY_NOTICED_NULL /* set the key to NULL, and fire UPDATE triggers */
} CycleBreak;

typedef struct Cycles {
  RowRemover *remover;
  Arena arena;
  IndexList *waiting; /* by TableRules.number */
  bool *is_in_cycle;  /* by TableLink.number */
} Cycles;

static int list_waiting_rows(Cycles *cycles, int number) {
  const RemovedTable *table = &cycles->remover->tables[number];
  if (!table->selected) return SQLITE_OK;
  const IndexList *order = &table->selected->order;
  IndexList *waiting = &cycles->waiting[number];
  waiting->at = arena_zeroed(&cycles->arena, order->count - table->queued, sizeof(int));
  if (!waiting->at) return SQLITE_NOMEM;
  for (int i = 0; i < order->count; i++) {
    if (table->edges_in[order->at[i]] > 0) waiting->at[waiting->count++] = order->at[i];
  }
  return SQLITE_OK;
}

static bool link_holds_rows_back(const Cycles *cycles, const TableLink *link) {
  if (!cycles->remover->is_counted[link->number]) return false;
  const SelectedLink *selected = selected_link(cycles->remover->selection, link);
  const IndexList *rows = &cycles->waiting[link->child->number];
  const int *edges_in = cycles->remover->tables[link->parent->number].edges_in;
  for (int i = 0; i < rows->count; i++) {
    for (EdgeRange edges = edges_of_row(selected, rows->at[i]); edges.first < edges.end;
         edges.first++) {
      int target = edge_holds_back(selected, edges.first);
      if (target >= 0 && edges_in[target] > 0) return true;
    }
  }
  return false;
}

static bool table_leads_on(const Cycles *cycles, const TableRules *table) {
  const TableLink *link = table->links;
  while (link && !cycles->is_in_cycle[link->number])
    link = link->sibling;
  return link != NULL;
}

/* The rows above a cycle wait too, but their links lead to a table from which none leads on. */
static int find_cycles(Cycles *cycles) {
  const RowSelection *selection = cycles->remover->selection;
  const TableLink *links = selection->rules->links;
  cycles->waiting = arena_zeroed(&cycles->arena, selection->table_count, sizeof(IndexList));
  cycles->is_in_cycle = arena_zeroed(&cycles->arena, selection->rules->link_count, sizeof(bool));
  if (!cycles->waiting || !cycles->is_in_cycle) return SQLITE_NOMEM;
  for (int i = 0; i < selection->table_count; i++)
    TRY(list_waiting_rows(cycles, i));
  for (const TableLink *link = links; link; link = link->next)
    cycles->is_in_cycle[link->number] = link_holds_rows_back(cycles, link);
  for (bool dropped = true; dropped;) {
    dropped = false;
    for (const TableLink *link = links; link; link = link->next) {
      if (!cycles->is_in_cycle[link->number] || table_leads_on(cycles, link->parent)) continue;
      cycles->is_in_cycle[link->number] = false;
      dropped = true;
    }
  }
  return SQLITE_OK;
}

/* One NULL makes a key point at nothing. */
static const TableColumn *column_to_clear(const TableLink *link) {
  for (int i = 0; i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!column->not_null && !column->in_key && !column->generated) return column;
  }
  return NULL;
}

static int clear_waiting_keys(Cycles *cycles, const TableLink *link, const TableColumn *column) {
  int number = link->child->number;
  RowBatch batch =
      remover_batch(cycles->remover, &cycles->remover->tables[number], &cycles->waiting[number]);
  const char *assignment = arena_format(&cycles->arena, "\"%w\" = NULL", column->name);
  return assignment ? batch_update(&batch, assignment) : SQLITE_NOMEM;
}

/* Whether the failure RC undid its statement and nothing more. A trigger may do less, or more. */
static bool break_was_only_refused(const RowDatabase *database, CycleBreak how, int rc) {
  const Connection *connection = database->connection;
  if (sqlite3_txn_state(connection->db, database->schema->name) != SQLITE_TXN_WRITE) return false;
  return sqlite_message_is_foreign_key(connection, rc) ||
         (how != BREAK_BY_DELETING && sqlite_message_is_check(connection, rc));
}

/* Sets *IS_BROKEN if HOW applies to LINK, and SQLite allows it. */
static int try_cycle_break(Cycles *cycles, const TableLink *link, CycleBreak how, bool *is_broken) {
  RowRemover *remover = cycles->remover;
  Connection *connection = remover->selection->source->connection;
  int rc = SQLITE_OK, parent = link->parent->number;
  if (how == BREAK_BY_IGNORING) {
    if (remover->checks_keys && link->foreign_key) return SQLITE_OK;
  } else if (how == BREAK_BY_DELETING) {
    rc = remover_delete_waiting(remover, &remover->tables[parent], &cycles->waiting[parent]);
  } else {
    const TableColumn *column = column_to_clear(link);
    if (!column || link->child->table->has_triggers != (how == BREAK_BY_NOTICED_NULL))
      return SQLITE_OK;
    rc = clear_waiting_keys(cycles, link, column);
  }
  if (break_was_only_refused(remover->selection->source, how, rc)) {
    error_clear(connection);
    return SQLITE_OK;
  }
  *is_broken = rc == SQLITE_OK;
  if (*is_broken && how != BREAK_BY_DELETING)
    remover_ignore_link(remover, link, &cycles->waiting[link->child->number]);
  return rc;
}

static int refuse_cycle_of_keys(Cycles *cycles) {
  const RowRules *rules = cycles->remover->selection->rules;
  const char *list = "";
  for (const TableLink *link = rules->links; link && list; link = link->next) {
    if (!cycles->is_in_cycle[link->number]) continue;
    list = arena_format(&cycles->arena, "%s%s%s", list, *list ? ", " : "",
                        label_of_link(rules->labels, link));
  }
  if (!list) return SQLITE_NOMEM;
  return fail_with(rules->connection, SQLITE_CONSTRAINT,
                   "rows point at each other in a cycle of keys that cannot be NULL (%s); run"
                   " PRAGMA defer_foreign_keys = ON inside a transaction, and call it there",
                   list);
}

/* A link that is followed is broken last, so that triggers see a row go before its owner. */
static int break_some_cycle(Cycles *cycles) {
  const TableLink *links = cycles->remover->selection->rules->links;
  bool is_broken = false;
  for (CycleBreak how = BREAK_BY_IGNORING; how <= BREAK_BY_NOTICED_NULL; how++) {
    for (int is_followed = false; is_followed <= true; is_followed++) {
      for (const TableLink *link = links; link; link = link->next) {
        if (!cycles->is_in_cycle[link->number] || link->is_followed != is_followed) continue;
        TRY(try_cycle_break(cycles, link, how, &is_broken));
        if (is_broken) return SQLITE_OK;
      }
    }
  }
  return refuse_cycle_of_keys(cycles);
}

int cycles_break_one(RowRemover *remover) {
  Cycles cycles = {remover};
  int rc = find_cycles(&cycles);
  if (rc == SQLITE_OK) rc = break_some_cycle(&cycles);
  arena_clear(&cycles.arena);
  return rc;
}
