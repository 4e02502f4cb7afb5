/* What a copy or a removal would take, row by row. */
#ifndef COPYEXT_ROWS_ROW_WALK_H
#define COPYEXT_ROWS_ROW_WALK_H

#include "rows/job.h"

/* A row of row_walk. The last three are NULL for a root. */
typedef struct WalkedRow {
  const char *source;
  Value key;
  const char *role, *via, *holder_source;
  Value holder_key;
} WalkedRow;

typedef int WalkedRowVisitor(void *context, const WalkedRow *row);

/* Writes nothing. */
int row_walk(const RowRequest *request, WalkedRowVisitor *visitor, void *context);

#endif
