/* Copies rows of ordinary tables with the rows that they own. job.h lists the stages. */
#ifndef COPYEXT_ROWS_ROW_COPY_H
#define COPYEXT_ROWS_ROW_COPY_H

#include "rows/job.h"

/*
** All or nothing. *RESULT, which the caller clears, is the number of rows written or, if the
** request names one row, the key of its copy. EARLIER starts zeroed, and collects the rows that the
** calling statement has added to the roots' tables; a root that is among them is refused.
*/
int row_copy(const RowRequest *request, Tuples *earlier, Value *result);

#endif
