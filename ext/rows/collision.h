/* Makes sense of the error with which SQLite refused a copy. */
#ifndef COPYEXT_ROWS_COLLISION_H
#define COPYEXT_ROWS_COLLISION_H

#include "rows/job.h"

/* The key of TABLE that the current error, whose code is RC, is about; or NULL. */
const UniqueIndex *collision_key(const RowJob *job, const Table *table, int rc);

/* Whether we cannot see all the columns on which UNIQUE depends. */
bool collision_is_opaque(const UniqueIndex *unique);

/* Adds the table, and the option that would help, to the current error. Passes RC on. */
int collision_explain(RowJob *job, const Table *table, int rc);

#endif
