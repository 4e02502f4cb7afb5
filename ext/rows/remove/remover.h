/*
** Deletes the rows of a selection, each before the rows that it points at.
**
** Each row counts the edges that lead to it from rows that are still there. When that count falls
** to zero the row is "ready", and joins the queue of its table. The ready rows of a table are
** deleted together. A row that is not ready is "waiting".
*/
#ifndef COPYEXT_ROWS_REMOVE_REMOVER_H
#define COPYEXT_ROWS_REMOVE_REMOVER_H

#include "rows/remove/batch.h"
#include "rows/select/selection.h"

typedef struct RemovedTable {
  const SelectedTable *selected;
  int *edges_in;         /* the count of each row; it is above zero while the row waits */
  int *queue;            /* has room for all the rows to remove */
  int deleted, queued;   /* the ready rows are queue[deleted] to before queue[queued] */
  int most_chained;      /* how many rows may be deleted along with rows that point at them */
  i64 edges_from_others; /* how many of the counted edges start in other tables */
  BatchTexts texts;
} RemovedTable;

typedef struct RowRemover {
  RowSelection *selection;
  Arena arena;
  RemovedTable *tables; /* by TableRules.number; zeroed for those that lose no row */
  bool *is_counted;     /* by TableLink.number: the link's edges make rows wait */
  bool checks_keys;     /* foreign_keys is on */
  i64 rows_left;
} RowRemover;

/* Only SQLite's checks and triggers can tell in which order the rows go. */
bool remover_needs_order(const RowRules *rules);

/* Call remover_clear whatever the result. */
int remover_start(RowRemover *remover, RowSelection *selection);
void remover_clear(RowRemover *remover);

/* Deletes rows until none is ready. Any that are left then wait for a cycle. */
int remover_delete_ready(RowRemover *remover);

/* These take ROWS, which are all the rows that a table has left. */
RowBatch remover_batch(const RowRemover *remover, const RemovedTable *table, const IndexList *rows);
int remover_delete_waiting(RowRemover *remover, RemovedTable *table, const IndexList *rows);
void remover_ignore_link(RowRemover *remover, const TableLink *link, const IndexList *rows);

/* The row that EDGE of LINK makes wait for the edge's own row, or -1. */
static inline int edge_holds_back(const SelectedLink *link, int edge) {
  int target = link->targets.at[edge];
  if (target < 0 || !role_is_copied(link->parent->rows.at[target].role)) return -1;
  return link->child == link->parent && target == row_of_edge(link, edge) ? -1 : target;
}

#endif
