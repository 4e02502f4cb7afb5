/* Finds the rows that refer to selected rows, in linear time whether or not an index helps. */
#ifndef COPYEXT_ROWS_SELECT_REFERRERS_H
#define COPYEXT_ROWS_SELECT_REFERRERS_H

#include "rows/select/selection.h"

typedef struct RowReferrers RowReferrers;

/*
** The current result of STMT is the tuple of a row of LINK's child. If that table is not read, it
** is just the identity. Through an embedded link, a row is visited once for each of its keys.
*/
typedef int ReferrerVisitor(void *context, const TableLink *link, sqlite3_stmt *stmt);

/*
** Starts a search through LINK, which is resolved, for the referrers of the parent's rows that
** PARENTS lists. The list may grow while the search lasts, unless HAS_ALL_PARENTS
** promises that the parent's table gets no more rows, which saves memory.
*/
int row_referrers_new(RowSelection *selection, const TableLink *link, const IndexList *parents,
                      bool has_all_parents, RowReferrers **search);

/* Whether some parent has not been searched for yet. */
bool row_referrers_has_work(const RowReferrers *search);

/* Visits the referrers of those parents, and of any that VISITOR adds. */
int row_referrers_run(RowReferrers *search, ReferrerVisitor *visitor, void *context);

/* Accepts NULL. */
void row_referrers_free(RowReferrers *search);

#endif
