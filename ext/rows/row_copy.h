/* Copies a row of an ordinary table with the rows that it owns. job.h lists the stages. */
#ifndef COPYEXT_ROWS_ROW_COPY_H
#define COPYEXT_ROWS_ROW_COPY_H

#include "rows/job.h"

/*
** All or nothing. The caller clears *NEW_KEY. EARLIER starts zeroed, and collects the rows that the
** calling statement has added to the root's table; a root that is among them is refused.
*/
int row_copy(Connection *connection, const RowRequest *request, Tuples *earlier, Value *new_key);

#endif
