/* Decides where a copy will differ from its original, before anything is written. */
#ifndef COPYEXT_ROWS_WRITE_CHANGES_H
#define COPYEXT_ROWS_WRITE_CHANGES_H

#include "rows/write/written.h"

/* Gives a rule to each key that needs one and that one suits, and marks the columns that change. */
int changes_decide(RowWriter *writer);

/* Refuses the copy if a row that is to be written is left without a new key. */
int changes_refuse_unmade_keys(RowWriter *writer);

/* Makes room for the values that are stored, once each link has its stand-in. */
int changes_prepare(RowWriter *writer);

#endif
