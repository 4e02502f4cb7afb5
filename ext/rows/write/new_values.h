/* The values that "set" and the column rules give a copy. */
#ifndef COPYEXT_ROWS_WRITE_NEW_VALUES_H
#define COPYEXT_ROWS_WRITE_NEW_VALUES_H

#include "rows/write/written.h"

/*
** Fills in the new value of a column for which column_is_given holds, unless it is there already.
** A DEFAULT stays absent, since only SQLite may evaluate it.
*/
int new_value_make(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column);

/* Makes the new value of a column that has a prefix or a suffix anew, with COUNTER from 2 on. */
int new_value_affix(RowWriter *writer, WrittenTable *table, int row, const WrittenColumn *column,
                    i64 counter);

/* Moves TABLE's next integers past any that a trigger, or "set", has taken meanwhile. */
int new_integers_skip_taken(RowWriter *writer, WrittenTable *table);

/* Whether VALUE is a UUID in hexadecimal digits, with or without its dashes. */
bool value_is_uuid_text(const Value *value);

/* Whether each row of TABLE that is copied has a value of TYPE in COLUMN. */
bool originals_have_type(const WrittenTable *table, const WrittenColumn *column, int type);

#endif
