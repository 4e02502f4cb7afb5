/*
** What the files that make a selection share:
**
**   gather.c    takes the roots, and runs the other steps in order
**   take.c      adds a row, or gives it a higher role
**   targets.c   follows links upward, from a row to those that it points at
**   trim.c      leaves rows out again, for "within" and "prune"
*/
#ifndef COPYEXT_ROWS_SELECT_GATHERER_H
#define COPYEXT_ROWS_SELECT_GATHERER_H

#include "rows/select/referrers.h"

typedef struct GatheredTable {
  IndexList owners; /* the rows whose role owns others, in the order in which they became so */
  IndexList joined; /* likewise those that are copied for any reason, if `lists_joined` */
  bool lists_joined;
  int rows_seen; /* how far the pass over `joined`, or over all the rows, has come */
  bool is_done;  /* it can get no more rows, and the links from those it has are followed */
} GatheredTable;

typedef struct GatheredLink {
  RowReferrers *search; /* NULL until the link is first followed */
  int children_seen;    /* for "parents" and "parts": how many of the child's `joined` are done */
} GatheredLink;

typedef struct Gatherer {
  RowSelection *selection;
  GatheredTable *tables; /* by TableRules.number */
  GatheredLink *links;   /* by TableLink.number */
  Value *views;          /* room for the tuple of a row of any table that is read */
  RowTuple child;        /* the row whose targets are being found */
} Gatherer;

static inline GatheredTable *gathered_table(const Gatherer *gatherer, const TableRules *table) {
  return &gatherer->tables[table->number];
}

/* Why a row is being taken. */
typedef struct Taking {
  RowRole role;
  const TableLink *via;
  bool is_upward;
} Taking;

/*
** Takes the row of TABLE whose tuple is the current result of STMT. An owned row must pass "where".
** *ROW is its index, or -1 if it does not pass.
*/
int take_result_row(Gatherer *gatherer, SelectedTable *table, sqlite3_stmt *stmt, Taking taking,
                    int *row);

/* The same, for a ROW that was read already. */
int take_known_row(Gatherer *gatherer, SelectedTable *table, int row, Taking taking);

/*
** Takes the parents or the parts of LINK's new children. Sets *PROGRESSED if there were any such.
*/
int targets_climb(Gatherer *gatherer, SelectedLink *link, bool *progressed);

/* Reads, as left out, the rows that traced links lead to. */
int targets_trace(Gatherer *gatherer);

/* Takes every row that a copy in another database would point at. */
int targets_take_needed(Gatherer *gatherer);

/* Finds each target that is not known yet, and takes no row. */
int targets_find(Gatherer *gatherer);

#endif
