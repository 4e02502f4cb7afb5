/* The values that "set" and the column rules give a copy. */
#ifndef COPYEXT_ROWS_WRITE_NEW_VALUES_H
#define COPYEXT_ROWS_WRITE_NEW_VALUES_H

#include "rows/write/written.h"

/*
** Makes, and if need be stores, the value of a column for which column_is_given holds. A DEFAULT is
** absent, since only SQLite may evaluate it. So is a rule that has not been worked out yet.
*/
int new_value_make(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                   const Value *original, Value *made);

/* The value of a column that has a prefix or a suffix. A COUNTER above 1 goes after it. */
int new_value_affix(RowWriter *writer, const WrittenColumn *column, const Value *original,
                    i64 counter, Value *made);

/*
** Whether each row of TABLE that is copied has a value of TYPE in COLUMN, which is part of a key.
*/
bool originals_have_type(const WrittenTable *table, const WrittenColumn *column, int type);

#endif
