/* A shop that has a counterpart has an address already: that of the counterpart. */
#ifndef COPYEXT_ROWS_WRITE_MATCHED_PARTS_H
#define COPYEXT_ROWS_WRITE_MATCHED_PARTS_H

#include "rows/write/written.h"

/* Sets `has_counterparts` in each table whose rows may get them in this way. */
void matched_parts_mark_tables(RowWriter *writer);

/*
** If each row that has a part has a counterpart, the part of that counterpart stands in for it.
** Sets *FOUND_ANY if some part gets a counterpart.
*/
int matched_parts_find(RowWriter *writer, bool *found_any);

#endif
