/*
** The pieces of SQL that a row copy's statements are made of. Names reach SQL only quoted and
** values only as parameters, and nothing that a schema stores is ever run as a statement.
**
** A link's child is called `c` and its parent `p`. Rows that are in memory enter a statement
** through a RowFeed, so that one statement serves any number of them.
**
** If ANALYZE saw a table when it was tiny, a join scans it for each key, however it has grown
** since. A query of one table by its rowid or a short unique key is not weighed against the
** statistics, so that is how a row is looked up.
*/
#ifndef COPYEXT_ROWS_QUERY_H
#define COPYEXT_ROWS_QUERY_H

#include "base/callback.h"
#include "rows/job.h"

/* `f.a` is the index of the current tuple, and copyext_call(?2, N) is its value number N. */
typedef struct RowFeed {
  Callback callback;
  Feed feed;
  const RowJob *job;
  const Tuples *tuples;
  const Table *copies; /* if set, the values are those of a row's copy, by column number */
  const int *indexes;  /* of the tuples to feed; NULL if they are the numbers themselves */
  int at, end;
  int current;
} RowFeed;

bool row_feed_next(Feed *self);
void query_result(const RowJob *job, sqlite3_context *context, const Value *value);

/* Opens the statement that WRITER makes of OWNER and SHAPE. FEED may be NULL. */
int query_open(RowJob *job, SqlWriter *writer, const void *owner, const char *shape, RowFeed *feed,
               sqlite3_stmt **stmt);

/* As statement_next, for a statement without copyext_feed: runs it for each tuple of FEED. */
bool query_next_fed(RowJob *job, sqlite3_stmt *stmt, RowFeed *feed, int *rc);

/* Views COUNT result columns from FIRST on. */
int query_view(RowJob *job, sqlite3_stmt *stmt, int first, int count, Value *values);

/* `schema.table AS alias`. Writers get the schema as their shape. */
void query_table(sqlite3_str *sql, const char *schema, const Table *table, const char *alias);

/* `, alias.column` for each column of SET. */
void query_columns(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* Result columns, after one of the caller's: the row's tuple. */
enum { QUERY_ROW_TUPLE = 1 };
void query_row(sqlite3_str *sql, const Table *table, const char *alias);

/* The condition that the columns of SET hold the leading values of the fed tuple. */
void query_is_fed(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* With this hint, a seek in an index beats a scan whatever ANALYZE saw. One by rowid does not. */
#define QUERY_SEEKS "unlikely"

/* The condition that `c` refers to `p`, without LINK's filter. HINT is QUERY_SEEKS or "". */
void query_refers(sqlite3_str *sql, const TableLink *link, const char *hint);

/* The condition that the fed row of LINK's child refers to `p`. */
void query_fed_refers(sqlite3_str *sql, const TableLink *link, const char *schema);

#endif
