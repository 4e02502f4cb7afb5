/*
** Adds or removes one object, or inserts one list item, all or nothing, with no statement journal.
** The result is what objects.h or lists.h would give. These are called outside store_write, once
** simple_rule.h has found the moment and the pool fit.
*/
#ifndef COPYEXT_POOL_STORE_SIMPLE_H
#define COPYEXT_POOL_STORE_SIMPLE_H

#include "pool/store/simple_rule.h"

/* What is known of the statement that asks for the write. */
typedef struct SimpleCaller {
  bool undoes;  /* it undoes a failed write by itself: see store_write_in_place */
  bool may_owe; /* it is DML of many rows, so its end reaches the pool: see slot_buffer.h */
} SimpleCaller;

/* If this RECORD is not simple after all, it is added in the usual way. */
int simple_add(Store *store, SimpleCaller caller, const Record *record, Ref *ref);

/* As object_require, for the HOLDER of simple_insert. Its `held` may be left unread. */
int simple_find_holder(Store *store, Ref ref, Object *holder);

/* As list_insert. */
int simple_insert(Store *store, SimpleCaller caller, const Object *holder, const Field *list,
                  Ref item, const i64 *index);

/* Removes what REF finds, if anything. ROOT is its family's. */
int simple_remove(Store *store, SimpleCaller caller, const Pool *root, Ref ref, bool *removed);

#endif
