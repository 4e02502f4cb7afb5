/*
** The pieces of SQL that the statements on a user's tables are made of. Names reach SQL only quoted
** and values only as parameters, and nothing that a schema stores is ever run as a statement. The
** SQL is written anew in each call, and a statement is looked up by its text in the schema's cache.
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

/* A database whose rows one call reads or writes. */
typedef struct RowDatabase {
  Connection *connection;
  RowSchema *schema;
  sqlite3_stmt *snapshot; /* while it runs, other connections cannot change what is read */
  Arena texts;            /* see query_view */
} RowDatabase;

/* Opens the database called NAME, with a snapshot. Call row_database_close whatever the result. */
int row_database_open(RowDatabase *database, RowSchemas *schemas, const char *name);
void row_database_release_snapshot(RowDatabase *database);
void row_database_close(RowDatabase *database);

/*
** Feeds tuples to a statement. copyext_feed(?1) has a row for each, whose column `a` is the index
** of that tuple. copyext_call(?2, N) is value number N of the current one.
*/
typedef struct RowFeed {
  Callback callback;
  Feed feed; /* its `next` may be set to replace row_feed_next */
  const RowDatabase *database;
  const Value *values; /* the current tuple, unless it is NULL and `tuples` has it */
  const Tuples *tuples;
  const int *indexes; /* the tuples to feed are indexes[at] to before indexes[end] */
  int at, end;        /* or, if `indexes` is NULL, `at` to before `end` themselves */
  int current;        /* the index of the tuple that was fed last */
} RowFeed;

bool row_feed_next(Feed *self);

/*
** Opens the statement that WRITER makes of OWNER and the name of the database, and binds FEED
** unless it is NULL. *TEXT starts as NULL, and keeps the SQL for later uses. TEXT may be NULL.
*/
int query_open(RowDatabase *database, const char **text, SqlWriter *writer, const void *owner,
               RowFeed *feed, sqlite3_stmt **stmt);

/* The same, for SQL that a sqlite3_mprintf FORMAT gives. */
int query_open_format(RowDatabase *database, sqlite3_stmt **stmt, const char *format, ...);

/* As statement_next, for a statement without copyext_feed: runs it for each tuple of FEED. */
bool query_next_fed(RowDatabase *database, sqlite3_stmt *stmt, RowFeed *feed, int *rc);

/*
** A subquery that is asked of one tuple after another, in a single run of one statement. So SQLite
** works out only once what does not depend on the tuple, such as the index for an IN or a join.
** A zeroed one is closed. Close it before anything that it reads is written.
*/
typedef struct StandingQuery {
  RowFeed feed;
  sqlite3_stmt *stmt; /* its column 0 is the latest answer */
} StandingQuery;

/* WRITER writes a SELECT of one value that ends in a WHERE clause, and then calls query_stand. */
int standing_open(StandingQuery *query, RowDatabase *database, SqlWriter *writer,
                  const void *owner);
void query_stand(sqlite3_str *sql, const Table *table);
int standing_ask(StandingQuery *query, const Value *values);
void standing_close(StandingQuery *query);

/* Views COUNT result columns from FIRST on. query_result gives such text back unchanged. */
int query_view(RowDatabase *database, sqlite3_stmt *stmt, int first, int count, Value *values);
int query_view_value(RowDatabase *database, sqlite3_value *source, Value *value);
void query_result(const RowDatabase *database, sqlite3_context *context, const Value *value);

/* `SELECT` and the columns of SET, in the row that is called ALIAS. */
void query_select(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* `, alias.column` for each column of SET. */
void query_columns(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* BEFORE, `schema.table AS ` and AFTER, which starts with the alias. */
void query_table(sqlite3_str *sql, const char *before, const char *schema, const Table *table,
                 const char *after);

/* ` FROM copyext_feed(?PARAMETER)`, in a statement on TABLE. */
void query_from_feed(sqlite3_str *sql, const Table *table, int parameter);

/* ` FROM schema.table AS c`, for a StandingQuery that must be quick even if no index serves it. */
void query_from_indexed(sqlite3_str *sql, const char *schema, const Table *table);

/* The condition that the columns of SET hold the leading values of the fed tuple. */
void query_is_fed(sqlite3_str *sql, const ColumnSet *set, const char *alias);

/* Writes `hint(alias.column` for column I of SET, after AND unless I is 0. The caller ends it. */
void query_compare(sqlite3_str *sql, const ColumnSet *set, int i, const char *alias,
                   const char *hint);

/* With this hint, a seek in an index beats a scan whatever ANALYZE saw. One by rowid does not. */
#define QUERY_SEEKS "unlikely"

/* The condition that `c` refers to `p`, without LINK's filter. HINT is QUERY_SEEKS or "". */
void query_refers(sqlite3_str *sql, const TableLink *link, const char *hint);

#endif
