/* Decides where a copy will differ from its original, before anything is written. */
#ifndef COPYEXT_ROWS_WRITE_CHANGES_H
#define COPYEXT_ROWS_WRITE_CHANGES_H

#include "rows/write/written.h"

/* Gives a rule to each key that needs one, and marks the columns that change. */
int changes_decide(RowWriter *writer);

/* Then chooses each link's stand-in, and makes room for the new values. */
int changes_prepare(RowWriter *writer);

#endif
