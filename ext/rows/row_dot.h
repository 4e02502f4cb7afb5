/* row_dot: a picture of the tables that a call would take, and of the keys between them. */
#ifndef COPYEXT_ROWS_ROW_DOT_H
#define COPYEXT_ROWS_ROW_DOT_H

#include "rows/job.h"

int row_dot(const RowRequest *request, Value *text);

#endif
