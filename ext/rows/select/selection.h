/*
** The rows that a call acts on: its roots, and all that the rules take with them. Each row is found
** by its identity and read into memory once. Making a selection writes nothing.
**
** From here on a row is named by its table and its index among that table's `rows`.
*/
#ifndef COPYEXT_ROWS_SELECT_SELECTION_H
#define COPYEXT_ROWS_SELECT_SELECTION_H

#include "base/index_list.h"
#include "rows/select/query.h"

/* Why a row is selected. If several reasons hold, it has the one that comes last here. */
typedef enum RowRole {
  ROW_LEFT_OUT, /* it was read, and there is no reason yet or "within" has removed it */
  ROW_PARENT,   /* "parents" took it */
  ROW_OWNED,    /* it refers to a selected row through a link that is followed */
  ROW_ROOT
} RowRole;

typedef struct SelectedRow {
  const TableLink *via; /* the link that took it first; NULL for a root */
  int position;         /* its index in its table's `order`, unless it is left out */
  RowRole role;
} SelectedRow;

typedef struct SelectedTable {
  Tuples tuples; /* of the rows that were read: see row_tuple_width. Their key is the identity */
  struct {
    SelectedRow *at; /* one for each tuple */
    int count, capacity;
  } rows;
  IndexList order; /* the rows that are not left out, sorted by identity */
} SelectedTable;

/* A row's target through a link is the index of a selected row of the parent, or one of these. */
enum {
  TARGET_NONE = -1,   /* it refers to no row */
  TARGET_OUTSIDE = -2 /* it refers to a row that is not selected */
};

typedef struct RowSelection {
  RowDatabase *source;
  const RowRules *rules;
  SelectedTable *tables; /* by Table.number */
  /* By TableLink.number: the target of each row of the child. NULL unless link_needs_targets. */
  int **targets;
  struct FilterRun **filter_runs; /* by RowFilter.number: see filter.h */
} RowSelection;

/*
** Starts an empty selection. RULES must take no further table while it lasts. Clear it whatever the
** result.
*/
int selection_start(RowSelection *selection, RowDatabase *source, const RowRules *rules);
void selection_clear(RowSelection *selection);

/* Adds the row of the roots' table that has a user's KEY. *ROW is its index. */
int selection_add_root(RowSelection *selection, const Value *key, int *row);

/* Adds all that the roots bring with them, and fills in the targets and each table's `order`. */
int selection_complete(RowSelection *selection);

static inline SelectedTable *selected_table(const RowSelection *selection,
                                            const TableRules *table) {
  return &selection->tables[table->table->number];
}

static inline int selected_target(const RowSelection *selection, const TableLink *link, int row) {
  const int *targets = selection->targets[link->number];
  return targets ? targets[row] : TARGET_NONE;
}

/* Whether the rows that refer to a row of ROLE through LINK belong to it, if LINK is followed. */
static inline bool role_owns_through(RowRole role, const TableLink *link) {
  return role >= (link->is_followed_for_all ? ROW_PARENT : ROW_OWNED);
}

#endif
