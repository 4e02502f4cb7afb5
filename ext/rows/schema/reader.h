/* What the files of this folder share in order to fill in a RowSchema. */
#ifndef COPYEXT_ROWS_SCHEMA_READER_H
#define COPYEXT_ROWS_SCHEMA_READER_H

#include "base/arena.h"
#include "base/statements.h"
#include "rows/schema/schema.h"

typedef struct SchemaReader {
  Connection *connection;
  PoolStorage pools;
  Arena arena;   /* holds all that the schema points at */
  Table *tables; /* the schema's `tables`, writable */
} SchemaReader;

/* Prepares `PRAGMA schema.pragma(name)`. */
int pragma_open(const RowSchema *schema, const char *pragma, const char *name, sqlite3_stmt **stmt);

/* A copy of a text column that lasts as long as SCHEMA. It is "" for NULL, or without memory. */
const char *pragma_text(const RowSchema *schema, sqlite3_stmt *stmt, int column);

/* Finalizes STMT. Passes RC on, or reports that pragma_text ran out of memory. */
int pragma_close(const RowSchema *schema, sqlite3_stmt *stmt, int rc);

#endif
