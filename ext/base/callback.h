/*
** Two ways for a statement of ours to call back into C, so that one statement can do the work of
** many. Both take a pointer that only C can bind, so SQL from elsewhere gets nothing out of them.
*/
#ifndef COPYEXT_BASE_CALLBACK_H
#define COPYEXT_BASE_CALLBACK_H

#include "base/builtin_table.h"
#include "base/value.h"

/* copyext_call(?, argument...) runs the Callback bound to ?. Embed it first in a larger struct. */
typedef struct Callback {
  void (*run)(struct Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv);
} Callback;

/* A statement may pass all of a feed's values to copyext_call, which may take only 127. */
enum { FEED_MOST_VALUES = 96 };

/*
** copyext_feed(?) is a table (a, b, c, v0, v1...) of the rows that the Feed bound to ? produces.
** Each call of `next` sets the other members to one row.
*/
typedef struct Feed {
  bool (*next)(struct Feed *self); /* returns false at the end */
  i64 cells[3];                    /* the columns a, b and c */
  const Value
      *values;  /* v0, v1...: they must stay valid for as long as the statement uses that row */
  bool is_null; /* a, b and c read as NULL, so a join finds nothing without a seek */
} Feed;

/* For SQL formats: the table's name, and the feed bound to ?1. Each %s takes builtin_suffix(). */
#define FEED_NAME "copyext_feed%s"
#define FEED_TABLE FEED_NAME "(?1)"

/*
** A join condition for a feed whose rows are ranges of keys, from a to b:
**
**     copyext_feed(?) AS f JOIN t ON FEED_RANGE("t.key") ... ORDER BY f.a
**
** SQLite should seek to each range in t and read it upwards. The ORDER BY sorts nothing. It stops
** PRAGMA reverse_unordered_selects from reversing the join, and tells the feed that it gives
** ranges.
**
** If ANALYZE saw t when it was tiny, a scan of t for each range looks cheaper than a seek. So the
** feed claims a cost so large that both plans cost the same, and SQLite picks the one with fewer
** rows. The likelihood of 1.0 makes that the seek: as a filter, the condition would drop no row.
*/
#define FEED_RANGE(key) "likelihood(" key " BETWEEN f.a AND f.b, 1.0)"

/*
** A table of one row that claims to have many. To search a table that is joined after it, SQLite
** builds an index if there is none, and keeps it for the whole run of the statement.
*/
#define FEED_ONCE "(SELECT a AS \"$once\" FROM " FEED_NAME " WHERE source IS NULL)"

int callback_register(Connection *connection);
void callback_bind(sqlite3_stmt *stmt, int parameter, Callback *callback);
void feed_bind(sqlite3_stmt *stmt, int parameter, Feed *feed);

#endif
