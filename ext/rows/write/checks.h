/* Refuses a copy that SQLite might accept, but whose keys would not hold together. */
#ifndef COPYEXT_ROWS_WRITE_CHECKS_H
#define COPYEXT_ROWS_WRITE_CHECKS_H

#include "rows/write/written.h"

/* Refuses a link that cannot be pointed at a copy, or not without breaking another link. */
int check_links_can_be_remapped(RowWriter *writer);

/* Refuses a copy whose key is NULL. Of a DEFAULT, that is known only once the row is stored. */
int check_no_key_is_null(RowWriter *writer);

/* Refuses a copy that needs a row which the options keep out, and which has no counterpart. */
int check_no_row_is_excluded(RowWriter *writer);

#endif
