/* Asks rules/remedy.h what an error should suggest. The text lasts as long as the labels. */
#ifndef COPYEXT_ROWS_WRITE_ADVICE_H
#define COPYEXT_ROWS_WRITE_ADVICE_H

#include "rows/rules/remedy.h"
#include "rows/write/written.h"

/* What would give the copies new values in COLUMN. */
Remedy advise_for_column(const RowWriter *writer, const WrittenTable *table,
                         const WrittenColumn *column);

/* What would keep the copies from colliding in UNIQUE, an index of the destination. */
Remedy advise_for_index(const RowWriter *writer, const WrittenTable *table,
                        const UniqueIndex *unique);

/* LINK as the JSON string that names it in an option. */
const char *advise_link(const RowWriter *writer, const WrittenLink *link);

#endif
