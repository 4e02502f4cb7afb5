/* The values that "set" and the column rules give a copy. */
#ifndef COPYEXT_ROWS_FRESH_H
#define COPYEXT_ROWS_FRESH_H

#include "rows/job.h"

/*
** Fills in the new value of a column for which column_is_given holds, unless it is there already.
** A DEFAULT stays absent, since only SQLite may evaluate it.
*/
int fresh_value(RowJob *job, Table *table, int row, TableColumn *column);

/* Whether VALUE is a UUID in hexadecimal digits, with or without its dashes. */
bool fresh_is_uuid_text(const Value *value);

/* Applies COLUMN's prefix or suffix anew, with COUNTER after it from the second on. */
int fresh_affix(Table *table, int row, const TableColumn *column, i64 counter);

/* Moves TABLE's next integers past any that a trigger, or "set", has taken meanwhile. */
int fresh_skip_taken(RowJob *job, Table *table);

#endif
