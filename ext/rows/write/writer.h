/*
** Writes a copy of each row of a selection into a database, which need not be the selection's own.
** It reads the originals from the selection, one at a time.
**
** Before anything is written:
**
**   written.c       pairs the selection's tables and columns with those of the destination
**   changes.c       decides which columns get new values
**   checks.c        refuses a copy that could not hold together
**   stand_in.c      decides how cycles are broken
**   order.c         puts each row after the rows that it points at
**   counterparts.c  finds the rows that "map" puts in place of copies
**   random.c        makes the values of the rule "random", with shape.c
**   match.c         finds the rows that "match" puts in place of copies, with matched_parts.c
**   expressions.c   works out the rules that are SQL
**
** Then, for each row:
**
**   remap.c         works out its copy, with new_values.c and embedded.c
**   insert.c        inserts it, with counter.c if its suffix may collide
**   seeded.c        deletes the rows that a trigger has given it
**
** Last, repoint.c points the links that had to wait at their copies.
*/
#ifndef COPYEXT_ROWS_WRITE_WRITER_H
#define COPYEXT_ROWS_WRITE_WRITER_H

#include "base/atomic.h"
#include "base/copy_map.h"
#include "rows/select/selection.h"

/*
** Runs WORK, all or nothing, with the database of SCHEMA write-locked. TABLE is one that WORK will
** write, or NULL if that is not known.
*/
int row_write_atomically(const RowSchema *schema, const Table *table, Work *work, void *argument);

typedef struct RowsWritten {
  CopyMap *map;
  i64 count;
  /* The caller may give either of these. */
  Tuples *fingerprints; /* gets a row_fingerprint of each copy in a table that has roots by key */
  Value *root_key;      /* gets the key of the only root's copy; the caller clears it */
} RowsWritten;

/*
** Writes the copies, from inside row_write_atomically. The map takes the `held` values and the
** `order` out of SELECTION, which can then only be cleared. Release the map whatever the result.
*/
int row_write(RowDatabase *destination, RowSelection *selection, RowsWritten *written);

/* An integer that stands for the row of TABLE that has IDENTITY. */
Value row_fingerprint(const RowSchema *schema, const Table *table, const Value *identity);

#endif
