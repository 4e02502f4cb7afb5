/* A pool as a virtual table. Column 0 is `ref`, and column N + 1 is field N. */
#ifndef COPYEXT_POOL_VTAB_TABLE_H
#define COPYEXT_POOL_VTAB_TABLE_H

#include "base/arena.h"
#include "pool/store/query.h"
#include "pool/store/stores.h"

/* Whether a column is the first of an index on the shadow table, or alone in a UNIQUE one. */
typedef enum ColumnIndex { INDEX_NONE, INDEX_LEADING, INDEX_UNIQUE } ColumnIndex;

/* What xBestIndex must know of a column. It cannot use the catalog, since loading that runs SQL. */
typedef struct PoolColumn {
  bool searchable; /* a comparison on it can be left to the shadow table */
  bool numeric;    /* its affinity is INTEGER, REAL or NUMERIC */
  ColumnIndex index;
  const char *collation;
  const char *name;
} PoolColumn;

/* An INDEX(...) of the pool or of an ancestor, as far as a plan can use it. */
typedef struct PoolIndex {
  struct {
    int column;
    bool descending;
  } parts[PLAN_MOST_ORDERS];
  int count;
} PoolIndex;

typedef struct PoolTable {
  sqlite3_vtab base;
  Connection *connection;
  Store *store;
  Arena arena; /* holds `name`, `columns` and `indexes` */
  const char *name;
  PoolColumn *columns;
  int column_count;
  PoolIndex *indexes;
  int index_count;
  bool dynamic; /* then only the fields `type` and `value` are columns */

  const Pool *pool;       /* a cache for pool_table_pool */
  unsigned catalog_loads; /* Store.catalog_loads when `pool` was found */
  bool was_outdated;      /* pool_table_pool has returned SQLITE_SCHEMA, as it does once */

  /* With these, update.c finds out that a statement changes many rows, and has a journal. */
  const sqlite3_value *last_rowid_argument; /* of xUpdate; NULL after a scan or a rollback */
  i64 changes_after_row;                    /* sqlite3_total_changes64 when that xUpdate ended */
  enum { JOURNAL_UNKNOWN, JOURNAL_OPEN, JOURNAL_NONE } update_journal; /* of that statement */
  bool began_in_autocommit;                                            /* at the last xBegin */
  bool is_in_transaction; /* since xBegin. A function may roll back in the middle of a statement */
} PoolTable;

/* For xCreate and xConnect: tells SQLite the columns of POOL, and notes them in TABLE. */
int pool_table_declare(PoolTable *table, const Pool *pool);

/* The table's pool. The caller has entered the store. */
int pool_table_pool(PoolTable *table, const Pool **pool);

/* Passes RC on to SQLite, with any message under the table's name. */
int pool_table_result(PoolTable *table, int rc);

/* plan.c */
int pool_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);

/* cursor.c */
int pool_cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor);
int pool_cursor_close(sqlite3_vtab_cursor *base);
int pool_cursor_filter(sqlite3_vtab_cursor *base, int unused, const char *plan, int argc,
                       sqlite3_value **argv);
int pool_cursor_next(sqlite3_vtab_cursor *base);
int pool_cursor_eof(sqlite3_vtab_cursor *base);
int pool_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
int pool_cursor_rowid(sqlite3_vtab_cursor *base, i64 *rowid);

/* update.c */
int pool_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, i64 *rowid);

#endif
