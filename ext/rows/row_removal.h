/* Removes rows of ordinary tables with the rows that they own. job.h lists the stages. */
#ifndef COPYEXT_ROWS_ROW_REMOVAL_H
#define COPYEXT_ROWS_ROW_REMOVAL_H

#include "rows/job.h"

/* All or nothing. *RESULT is the number of rows removed. */
int row_removal(const RowRequest *request, Value *result);

#endif
