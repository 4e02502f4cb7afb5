/*
** The pieces of SQL that the statements on a user's tables are made of. Names reach SQL only quoted
** and values only as parameters, and nothing that a schema stores is ever run as a statement.
**
** In the SQL, a link's child is called `c` and its parent `p`. Rows that are in memory enter a
** statement through a RowFeed, so that one statement serves any number of them.
**
** If ANALYZE saw a table when it was tiny, a join scans it for each key, however it has grown
** since. A query of one table by its rowid or a short unique key is not weighed against the
** statistics, so that is how a row is looked up.
*/
#ifndef COPYEXT_ROWS_SELECT_QUERY_H
#define COPYEXT_ROWS_SELECT_QUERY_H

#include "base/callback.h"
#include "base/statements.h"
#include "rows/rules/rules.h"

/* A database whose rows one call reads or writes. Its statements last until that call ends. */
typedef struct RowDatabase {
  Connection *connection;
  const RowSchema *schema;
  Statements *statements;
  Arena texts; /* text that lasts as long as the statements do */
} RowDatabase;

/* Call row_database_close whatever the result. */
int row_database_open(RowDatabase *database, Connection *connection, const RowSchema *schema);
void row_database_close(RowDatabase *database);

/*
** Feeds tuples to a statement. copyext_feed(?1) has a row for each, whose column `a` is the index
** of that tuple. copyext_call(?2, N) is value number N of the current one.
*/
typedef struct RowFeed {
  Callback callback; /* its `run` may be set to give the values in place of `tuples` */
  Feed feed;         /* its `next` may be set to replace row_feed_next */
  const RowDatabase *database;
  const Tuples *tuples;
  const int *indexes; /* the tuples to feed are indexes[at] to before indexes[end] */
  int at, end;        /* or, if `indexes` is NULL, `at` to before `end` themselves */
  int current;        /* the index of the tuple that was fed last */
} RowFeed;

bool row_feed_next(Feed *self);

/* Opens the statement that WRITER makes of OWNER and SHAPE, and binds FEED unless it is NULL. */
int query_open_shaped(RowDatabase *database, SqlWriter *writer, const void *owner,
                      const char *shape, RowFeed *feed, sqlite3_stmt **stmt);

/* The same, for a WRITER whose shape is the name of the database. */
int query_open(RowDatabase *database, SqlWriter *writer, const void *owner, RowFeed *feed,
               sqlite3_stmt **stmt);

/* As statement_next, for a statement without copyext_feed: runs it for each tuple of FEED. */
bool query_next_fed(RowDatabase *database, sqlite3_stmt *stmt, RowFeed *feed, int *rc);

/* Views COUNT result columns from FIRST on. query_result gives such text back unchanged. */
int query_view(RowDatabase *database, sqlite3_stmt *stmt, int first, int count, Value *values);
void query_result(const RowDatabase *database, sqlite3_context *context, const Value *value);

/* A row's tuple is its identity and then all of its columns. */
static inline int row_tuple_width(const Table *table) {
  return table->identity.count + table->column_count;
}

static inline int row_tuple_position(const Table *table, const TableColumn *column) {
  return table->identity.count + column->number;
}

/* `SELECT` and the identity, or the whole tuple, of the row of TABLE that is called ALIAS. */
void query_select_identity(sqlite3_str *sql, const Table *table, const char *alias);
void query_select_tuple(sqlite3_str *sql, const Table *table, const char *alias);

/* `, alias.column` for each column of SET. */
void query_columns(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* BEFORE, `schema.table AS ` and AFTER, which starts with the alias. */
void query_table(sqlite3_str *sql, const char *before, const char *schema, const Table *table,
                 const char *after);

/* ` FROM copyext_feed(?PARAMETER)`, in a statement on TABLE. */
void query_from_feed(sqlite3_str *sql, const Table *table, int parameter);

/* The condition that the columns of SET hold the leading values of the fed tuple. */
void query_is_fed(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* With this hint, a seek in an index beats a scan whatever ANALYZE saw. One by rowid does not. */
#define QUERY_SEEKS "unlikely"

/* The condition that `c` refers to `p`, without LINK's filter. HINT is QUERY_SEEKS or "". */
void query_refers(sqlite3_str *sql, const TableLink *link, const char *hint);

/* The condition that the fed row of LINK's child refers to `p`, without LINK's filter. */
void query_fed_refers(sqlite3_str *sql, const TableLink *link, const char *schema);

#endif
