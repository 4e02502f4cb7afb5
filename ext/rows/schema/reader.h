/* What the files of this folder share in order to fill in a RowSchema. */
#ifndef COPYEXT_ROWS_SCHEMA_READER_H
#define COPYEXT_ROWS_SCHEMA_READER_H

#include "base/tuples.h"
#include "rows/schema/schema.h"

typedef struct SchemaReader {
  Connection *connection;
  PoolNames pools;
  Arena arena;   /* holds all that the schema points at */
  Table *tables; /* the schema's `tables`, writable */
  Tuples texts;  /* see row_schema_keep_text */
  int references;
  RowSchema *next; /* in its connection's list */
} SchemaReader;

/* Fills in the `tables` of a new SCHEMA. */
int schema_list_tables(RowSchema *schema);

/* The table that TYPED means if it is taken as a name alone, or else NULL. */
const Table *schema_bare_table(const RowSchema *schema, const char *typed, int size);

/* Whether TABLE is named after a virtual table or after copyext. */
bool table_may_store_pools(const RowSchema *schema, const Table *table);

/* Refuses a virtual TABLE, unless it is a full-text table that stores its own content. */
int full_text_require_own_content(const RowSchema *schema, const Table *table);

/* Prepares `PRAGMA schema.pragma(name)`. */
int pragma_open(const RowSchema *schema, const char *pragma, const char *name, sqlite3_stmt **stmt);

/* A copy of a text column that lasts as long as SCHEMA. It is "" for NULL, or without memory. */
const char *pragma_text(const RowSchema *schema, sqlite3_stmt *stmt, int column);

/* Finalizes STMT. Passes RC on, or reports that pragma_text ran out of memory. */
int pragma_close(const RowSchema *schema, sqlite3_stmt *stmt, int rc);

#endif
