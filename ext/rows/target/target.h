/*
** Gives a database that has no schema, the target, that of another, the source.
**
**   definitions.c  reads the source's stored SQL, and creates one object from it
**   left_out.c     leaves out pools and what depends on them
**   target.c       creates the objects in order, around the writing of the rows
*/
#ifndef COPYEXT_ROWS_TARGET_TARGET_H
#define COPYEXT_ROWS_TARGET_TARGET_H

#include "base/atomic.h"
#include "rows/target/left_out.h"

typedef struct EmptyTarget {
  Connection *connection;
  const char *source, *target; /* the names of the databases */
  PoolNames pools;
  Work *write_rows; /* runs when the tables and UNIQUE indexes exist, and no trigger does */
  void *argument;
} EmptyTarget;

/* Whether SCHEMA has no table, index, view or trigger, apart from SQLite's own. */
int target_is_empty(Connection *connection, const char *schema, bool *is_empty);

/*
** Creates the schema and writes the rows, all or nothing. It refuses unless savepoint_is_possible,
** so the caller must have no statement of its own running.
*/
int target_fill(const EmptyTarget *request);

#endif
