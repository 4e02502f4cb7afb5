/* Finds the rows that refer to given rows, in linear time whether or not an index helps. */
#ifndef COPYEXT_ROWS_REFERRERS_H
#define COPYEXT_ROWS_REFERRERS_H

#include "rows/job.h"

/* STMT stands on a row of LINK's child: one column to ignore, then what query_row lists. */
typedef int ReferrerVisitor(void *context, TableLink *link, sqlite3_stmt *stmt);

/*
** Visits the referrers of the parent's rows numbered from link->followed on: through the list
** PARENTS, or directly if that is NULL. It goes on until the list, which the visitor may add to,
** is at its end. COMPLETE promises that the parent gets no more rows.
*/
int link_referrers_visit(RowJob *job, TableLink *link, const IndexList *parents, bool complete,
                         ReferrerVisitor *visitor, void *context);

/* Frees what LINK has learnt, so that the next visit starts afresh. */
void link_referrers_forget(TableLink *link);

#endif
