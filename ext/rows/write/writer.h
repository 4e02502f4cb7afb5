/*
** Writes a copy of each row of a selection into a database, which need not be the selection's own.
** It reads the originals only from the selection, and runs statements only on that database.
**
**   written.c     pairs the selection's tables and columns with those of the destination
**   changes.c     decides which columns get new values, and how cycles are broken
**   checks.c      refuses a copy that could not hold together
**   order.c       puts each row after the rows that it points at
**   remap.c       works out a row's new values, with new_values.c for those that the options give
**   insert.c      inserts the copies, with counter.c for those whose suffix may collide
**   repoint.c     points the links that had to wait at their copies
*/
#ifndef COPYEXT_ROWS_WRITE_WRITER_H
#define COPYEXT_ROWS_WRITE_WRITER_H

#include "base/atomic.h"
#include "base/copy_map.h"
#include "rows/select/selection.h"

typedef struct RowDestination {
  RowDatabase *database;
  const char *atomic_target; /* for atomic_run; set while row_write_atomically runs */
} RowDestination;

/*
** Runs WORK, all or nothing, with DESTINATION write-locked. TABLE is any table that it will write.
*/
int row_write_atomically(RowDestination *destination, const Table *table, Work *work,
                         void *argument);

/*
** Writes the copies, from inside row_write_atomically. Call it only once for a RowDatabase, whose
** statements are looked up by addresses that the writer frees.
**
** It appends to NEW_IDENTITIES the identity of each copy in the roots' table. That table's pairs
** come first in *MAP, in their table's `order`. The caller releases *MAP whatever the result.
*/
int row_write(const RowDestination *destination, const RowSelection *selection,
              Tuples *new_identities, CopyMap **map);

#endif
