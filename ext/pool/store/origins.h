/*
** The table copyext_links, which says which objects are parts of instances.
**
** An "instance" is a copy that remembers its "template", the object that was copied. It is named by
** its root. Each object of it, a "member", has one row, which names its "origin": the object that
** it is a copy of. An origin may be dead, and may be a member of another instance.
**
** A database gets this table and that of overrides.h with its first instance. Until then each
** reader here finds nothing, without running a statement.
*/
#ifndef COPYEXT_POOL_STORE_ORIGINS_H
#define COPYEXT_POOL_STORE_ORIGINS_H

#include "pool/store/changes.h"

/* One row. Only `ref` is set for an object that is not a member. */
typedef struct Origin {
  Ref ref;
  Ref instance;
  Ref origin;
  /*
  ** The member is its instance's root, or its origin is an instance's root. Only these rows are
  ** indexed by origin, which is enough to find the instances that depend on another.
  */
  bool leads;
} Origin;

typedef struct OriginList {
  Origin *at;
  int count, capacity;
} OriginList;

int origin_list_add(OriginList *list, Origin origin);
void origin_list_clear(OriginList *list);

extern const SideTable origins_table;

/* For Listener.subscribe: has LISTENER_INSTANCES hear of every pool, if the tables exist. */
int origins_subscribe(Store *store);

/* Whether the database has the two tables. */
static inline bool origins_are_stored(const Store *store) {
  return store->instances.load == store->catalog_loads;
}

/* Creates them, unless it has. */
int origins_create_tables(Store *store);

int origin_find(Store *store, Ref ref, Origin *origin);

/* These append to FOUND, which the caller clears whatever the result. */

/* The rows of those entries of OBJECTS, from index FIRST on, that are members. */
int origins_find_all(Store *store, const RefMap *objects, int first, OriginList *found);
/* The members of INSTANCE. */
int origins_of_instance(Store *store, Ref instance, OriginList *found);
/* The rows that lead, and whose origin is ORIGIN. */
int origins_led_by(Store *store, Ref origin, OriginList *found);
/* The rows that lead, and whose origin is a member of INSTANCE. */
int origins_led_by_members(Store *store, Ref instance, OriginList *found);

/* Makes members of objects that are none. */
int origins_add(Store *store, const OriginList *origins);

/* Makes the member REF an ordinary object, and drops its overrides. */
int origins_unlink(Store *store, Ref ref);

/* The same for all the members of INSTANCE. COUNT, which may be NULL, is how many there were. */
int origins_unlink_instance(Store *store, Ref instance, i64 *count);

/* For DROP TABLE: unlinks POOL's objects and the instances of them, and forgets its fields. */
int origins_forget_pool(Store *store, const Pool *pool);

#endif
