/*
** The rule for when a write may run without the statement journal of atomic_run, which costs more
** than all the rest of a small write. A write that may is "simple".
**
** A write is simple if nothing can refuse it once it has changed a row. It can then fail half-way
** only by a fault, such as a full disk, and that rolls the whole transaction back, as it does for a
** plain INSERT of one row. So all of this must hold:
**
**   The moment  The transaction has the write lock already, so no statement commits by itself and
**               the catalog cannot change. No other write is under way, and no access is open.
**   The tables  Each family that the write may touch is typed, has no part in an INVERSE, and has
**               no on_change hook. No trigger or foreign key is on the store's tables, and the
**               authorizer lets us write them.
**   An add      The object has one row, which is written first, so that its constraints come before
**               any other change. No DEFAULT or CHECK calls a function, which might call copyext.
**               Its refs were found good beforehand, and it has no list items.
**   A removal   Neither the object nor any that it could free has a finalizer, or may be in an
**               ON REMOVE NULL field, whose CHECK could refuse.
**   An insert   The list names the pool of its items, and does not hold unique objects. The
**               database has no instances, which may not be put inside their templates.
**
** What depends only on the catalog is judged once for each family, until the catalog is next read.
** To change the authorizer, or to create a trigger, has it read again.
*/
#ifndef COPYEXT_POOL_STORE_SIMPLE_RULE_H
#define COPYEXT_POOL_STORE_SIMPLE_RULE_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Whether this is the moment for a simple write. The others assume that it is. */
bool simple_moment(const Store *store);

/* Whether adds to POOL may be simple and, if so, whether that of RECORD is. */
int simple_adds(Store *store, const Pool *pool, bool *is_simple);
int simple_record(Store *store, const Record *record, bool *is_simple);

/* Whether list_insert is simple for LIST. */
int simple_inserts(Store *store, const Field *list, bool *is_simple);

/* Whether the removal of any object of ROOT's family is simple. */
int simple_removals(Store *store, const Pool *root, bool *is_simple);

#endif
