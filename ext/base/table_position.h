/*
** Tells the names of tables in SQL from other names and strings, without parsing it. Where it is
** unsure, it takes a name for a table's.
*/
#ifndef COPYEXT_BASE_TABLE_POSITION_H
#define COPYEXT_BASE_TABLE_POSITION_H

#include "base/token.h"

/* What the next token may be. It starts zeroed. */
typedef struct TablePosition {
  bool is_read;          /* the name of a table or view that is read, or of its schema */
  bool is_written;       /* the same for one that is written */
  bool follows_distinct; /* then FROM is part of the operator IS DISTINCT FROM */
  uint64_t in_from; /* bit N is set if the level N parentheses further out is in a FROM clause */
} TablePosition;

/* Moves POSITION past TOKEN. */
void table_position_advance(TablePosition *position, Token token);

#endif
