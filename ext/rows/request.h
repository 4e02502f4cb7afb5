/* Reads the options of a row copy into its tables, columns and links. */
#ifndef COPYEXT_ROWS_REQUEST_H
#define COPYEXT_ROWS_REQUEST_H

#include "rows/job.h"

int request_read(RowJob *job, const Value *options);

#endif
