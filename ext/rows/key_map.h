/* The keys of a row copy's originals and copies, as copy_map and copy_of show them. */
#ifndef COPYEXT_ROWS_KEY_MAP_H
#define COPYEXT_ROWS_KEY_MAP_H

#include "base/copy_map.h"
#include "rows/job.h"

/* A running map of all the gathered rows, none of which has a copy yet. It has one reference. */
int key_map_new(RowJob *job, CopyMap **result);

/* Records ROW's new key, if that is known. */
int key_map_record(CopyMap *map, const Table *table, int row);

/* The new key of the root. The caller clears it. */
int key_map_root(const CopyMap *map, const RowJob *job, Value *key);

#endif
