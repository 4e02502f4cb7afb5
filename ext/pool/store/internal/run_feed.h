/*
** Reads the rows of many objects with one statement. A RunFeed gives FEED_RANGE each "run" of
** neighbouring slots among some entries of a RefMap, so that SQLite seeks once for each run.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_RUN_FEED_H
#define COPYEXT_POOL_STORE_INTERNAL_RUN_FEED_H

#include "base/callback.h"
#include "base/slot_order.h"

typedef struct RunFeed {
  Feed feed; /* must be first */
  const RefMap *map;
  SlotOrder order;
  int run_start, run_end; /* the run that was last fed, as positions in `order` */
  int end;                /* the position at which to stop */
} RunFeed;

/* Sorts MAP's entries from index FIRST on into `order`, which the caller clears in any case. */
int run_feed_init(RunFeed *runs, const RefMap *map, int first);

/* Binds to ?1 of STMT the runs of `order` from position START to before END. */
void run_feed_bind(RunFeed *runs, sqlite3_stmt *stmt, int start, int end);

/* The entry of REF, whose row the statement has come to. NULL if REF only lies within a range. */
void *run_feed_entry(const RunFeed *runs, Ref ref);

#endif
