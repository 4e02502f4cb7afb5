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

/* Few enough to pass to copyext_call, since a SQL function may be held to 127 arguments. */
enum { FEED_MOST_VALUES = 96 };

/* copyext_feed(?) is a table (a, b, c, v0, v1...) of the rows that the Feed bound to ? produces. */
typedef struct Feed {
  bool (*next)(struct Feed *self); /* makes a row, or returns false at the end */
  i64 cells[3];
  const Value *values; /* as many as the statement reads, and good until it is reset */
  bool is_null;        /* the cells read as NULL, so a join finds nothing without a seek */
} Feed;

/* The table's name, and the feed bound to ?1, in a format. Each takes builtin_suffix(). */
#define FEED_NAME "copyext_feed%s"
#define FEED_TABLE FEED_NAME "(?1)"

/*
** For `copyext_feed(?) AS f JOIN t ON FEED_RANGE("t.key") ... ORDER BY f.a`, which seeks for each
** range and goes through it upwards. The ORDER BY sorts nothing: it keeps PRAGMA
** reverse_unordered_selects off the join, and tells the feed what kind of join it is in.
**
** If ANALYZE saw the table when it was tiny, a scan for each range looks cheaper than a seek. So
** the feed claims a cost that drowns any other, and SQLite breaks the tie by the fewest rows. With
** this likelihood, only a seek expects fewer than all.
*/
#define FEED_RANGE(key) "likelihood(" key " BETWEEN f.a AND f.b, 1.0)"

int callback_register(Connection *connection);
void callback_bind(sqlite3_stmt *stmt, int parameter, Callback *callback);
void feed_bind(sqlite3_stmt *stmt, int parameter, Feed *feed);

#endif
