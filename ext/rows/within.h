/* The option "within": leaves out the rows that point outside the copy, and what they alone own. */
#ifndef COPYEXT_ROWS_WITHIN_H
#define COPYEXT_ROWS_WITHIN_H

#include "rows/job.h"

/* Needs the links' targets. Afterwards none of them is a row that is left out. */
int within_apply(RowJob *job);

#endif
