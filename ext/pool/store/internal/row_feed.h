/* Inserts the rows of many new objects with one statement, at half the cost of rows_insert. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_ROW_FEED_H
#define COPYEXT_POOL_STORE_INTERNAL_ROW_FEED_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* How many of the COUNT RECORDS, from the first on, can go together. 1 means that none can. */
int row_feed_run(const Record *records, int count);

/*
** As rows_insert for each of such a run of RECORDS, whose refs and holders are in OBJECTS. After a
** failure, *CURRENT is the index of the one that it had come to.
*/
int row_feed_insert(const Pool *level, const Clone *objects, const Record *records, int count,
                    int *current);

#endif
