/* The keys of a row copy's originals and copies, as copy_map and copy_of show them. */
#ifndef COPYEXT_ROWS_WRITE_KEY_MAP_H
#define COPYEXT_ROWS_WRITE_KEY_MAP_H

#include "rows/write/written.h"

/* Gives WRITER a running map, which reads the writer's own state. Call changes_prepare first. */
int key_map_start(RowWriter *writer);

/* The *KEY of ROW's copy or counterpart, as users write it. The caller clears it. */
int key_map_made_key(RowWriter *writer, const WrittenTable *table, int row, Value *key);

/* Moves all that the map reads out of WRITER and its selection. Returns the map, or NULL. */
CopyMap *key_map_finish(RowWriter *writer);

#endif
