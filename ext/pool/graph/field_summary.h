/*
** pool_fields: what the declarations say of each field, for a program that builds a form or a menu.
*/
#ifndef COPYEXT_POOL_GRAPH_FIELD_SUMMARY_H
#define COPYEXT_POOL_GRAPH_FIELD_SUMMARY_H

#include "base/table_function.h"
#include "pool/schema/pool.h"

#define FIELD_SUMMARY_COLUMNS                                                                      \
  "pool TEXT, field TEXT, position INTEGER, declared_in TEXT, kind TEXT, target TEXT, type TEXT,"  \
  " default_value TEXT, markers TEXT, not_null INTEGER, is_unique INTEGER, is_indexed INTEGER,"    \
  " collation TEXT, handle INTEGER, on_copy TEXT, suffix TEXT, on_remove TEXT, inverse TEXT,"      \
  " keys TEXT"

/* Adds a row of those columns for each field of POOL, inherited ones first. */
int summarize_fields(const Pool *pool, ResultRows *rows);

#endif
