/*
** Writes records to several objects, in an order that UNIQUE allows. So one object can take a value
** that another gives up in the same refresh, and two can swap theirs if the field may be NULL.
*/
#ifndef COPYEXT_POOL_INSTANCE_UPDATES_H
#define COPYEXT_POOL_INSTANCE_UPDATES_H

#include "pool/copy/options.h"
#include "pool/store/record.h"
#include "pool/store/store.h"

typedef struct Update {
  Object object;
  Record record; /* if its type is not the object's, the object is morphed */
} Update;

/* Zero it and set `store`. */
typedef struct Updates {
  Store *store;
  Update *at; /* those that wait for a value to be given up */
  int count, capacity;
} Updates;

/* Writes RECORD to OBJECT, now or in updates_finish. It takes RECORD over, and zeroes it. */
int updates_add(Updates *updates, const Object *object, Record *record);

/* If RC is SQLITE_OK, writes what waits. In any case, it leaves UPDATES empty. */
int updates_finish(Updates *updates, int rc);

/*
** RECORD is to morph an object of OLD_TYPE, and has an original's values for the fields that it
** gains. This gives the local ones among those the values that a copy would.
*/
int updates_apply_markers(Record *record, const Pool *old_type, const CopyOptions *rules);

#endif
