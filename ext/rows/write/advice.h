/* The options that an error suggests. The text lasts as long as the labels of the call. */
#ifndef COPYEXT_ROWS_WRITE_ADVICE_H
#define COPYEXT_ROWS_WRITE_ADVICE_H

#include "rows/write/written.h"

/* The rule most likely to give COLUMN values that are new, as a member of "columns". */
const char *advise_rule(const RowWriter *writer, const WrittenTable *table,
                        const WrittenColumn *column);

/* Whole options that would give COLUMN a new value. */
const char *advise_options(const RowWriter *writer, const WrittenTable *table,
                           const WrittenColumn *column);

/* LINK as the JSON string that names it in an option. */
const char *advise_link(const RowWriter *writer, const WrittenLink *link);

#endif
