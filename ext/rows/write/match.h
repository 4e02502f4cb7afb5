/*
** The option "match".
**
** Each row looks for a counterpart before anything is written, so that the rows which only it needs
** can be left out. But the copy itself may add the row that it should find: two originals may be
** alike, or a trigger may write one. Where that can be so, the row looks again when its turn comes.
*/
#ifndef COPYEXT_ROWS_WRITE_MATCH_H
#define COPYEXT_ROWS_WRITE_MATCH_H

#include "rows/write/written.h"

/* Gives each table its `match_keys`. Sets *ANY if some table has one. */
int match_choose_keys(RowWriter *writer, bool *any);

bool match_uses_column(const WrittenTable *table, const WrittenColumn *column);

/* Takes the rows that have counterparts, and those that only they need, out of rows_to_copy. */
int match_rows(RowWriter *writer);

/* For a row that is ROW_LOOKS_AGAIN. Afterwards it waits, or has a counterpart. */
int match_look_again(RowWriter *writer, WrittenTable *table, int row);

#endif
