/* The keys of a row copy's originals and copies, as copy_map and copy_of show them. */
#ifndef COPYEXT_ROWS_WRITE_KEY_MAP_H
#define COPYEXT_ROWS_WRITE_KEY_MAP_H

#include "rows/write/written.h"

/*
** Gives WRITER a running map of all its rows, none of which has a copy yet. It has one reference.
*/
int key_map_start(RowWriter *writer, const char *source_schema);

/* Records the key of ROW's copy, if that is known. */
int key_map_record(RowWriter *writer, const WrittenTable *table, int row);

#endif
