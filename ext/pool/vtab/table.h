/* A pool as a virtual table. Column 0 is `ref`, and column N + 1 is field N. */
#ifndef COPYEXT_POOL_VTAB_TABLE_H
#define COPYEXT_POOL_VTAB_TABLE_H

#include "api/extension.h"
#include "base/arena.h"

typedef enum ColumnIndex { INDEX_NONE, INDEX_LEADING, INDEX_UNIQUE } ColumnIndex;

/* What xBestIndex must know. It cannot ask the catalog, as that may have to run SQL. */
typedef struct PoolColumn {
  bool searchable; /* a comparison on it can be left to the shadow table */
  bool numeric;    /* in affinity */
  ColumnIndex index;
  const char *collation;
} PoolColumn;

typedef struct PoolTable {
  sqlite3_vtab base;
  Extension *extension;
  Store *store;
  Arena arena;
  const char *name;
  PoolColumn *columns;
  int column_count, field_count;
  bool dynamic; /* then only the fields `type` and `value` are columns */
} PoolTable;

/* The table's pool. The caller has entered the store. */
int pool_table_pool(const PoolTable *table, const Pool **pool);

/* Passes RC on to SQLite, with any message under the table's name. */
int pool_table_result(PoolTable *table, int rc);

/* pool_plan.c */
int pool_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);

/* pool_cursor.c */
int pool_cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor);
int pool_cursor_close(sqlite3_vtab_cursor *base);
int pool_cursor_filter(sqlite3_vtab_cursor *base, int unused, const char *plan, int argc,
                       sqlite3_value **argv);
int pool_cursor_next(sqlite3_vtab_cursor *base);
int pool_cursor_eof(sqlite3_vtab_cursor *base);
int pool_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
int pool_cursor_rowid(sqlite3_vtab_cursor *base, i64 *rowid);

/* pool_update.c */
int pool_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid);

#endif
