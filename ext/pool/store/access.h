/*
** Open accesses (consumed fields) and loans, and the checks that they call for.
**
** They are rows of copyext_accesses, so a savepoint or a failed call restores them with the data.
** The store's `may_have_accesses` flag is up whenever there may be any: it comes down as the last
*one ends,
** and goes up again at a rollback that may bring one back. While it is down, a check is one test.
**
** A consumed field keeps its stored value, which may be NOT NULL, but holds nothing.
*/
#ifndef COPYEXT_POOL_STORE_ACCESS_H
#define COPYEXT_POOL_STORE_ACCESS_H

#include "pool/store/edges.h"

typedef enum AccessKind { ACCESS_CONSUMED, ACCESS_SHARED, ACCESS_MUTABLE } AccessKind;

/* What a caller means to do. Only a write gets past a consumed field, and ends its access. */
typedef enum Intent {
  INTENT_READ,
  INTENT_WRITE,
  INTENT_MODIFY, /* read and write, as adding to a list does */
  INTENT_SHARE,  /* open a shared loan */
  INTENT_REMOVE  /* not even the holder of a mutable loan may */
} Intent;

/*
** A place within an object is a Value: a field's name, or a dynamic element's key in NFC or its
** index. A NULL pointer for a place means the whole object.
*/
static inline Value access_place(const Field *field) {
  return value_text(field->name);
}

int access_check_overlap(Store *store, const Object *object, const Value *place, Intent intent);

static inline int access_check(Store *store, const Object *object, const Value *place,
                               Intent intent) {
  return store->may_have_accesses ? access_check_overlap(store, object, place, intent) : SQLITE_OK;
}

/* In a dynamic value, every field stands for the whole. */
int access_check_field(Store *store, const Object *object, const Field *field, Intent intent);

/*
** Before FIELD of every object of POOL is read at once, as an index does in effect. Given BLOCKED,
** it reports there in place of failing.
*/
int access_check_column(Store *store, const Pool *pool, const Field *field, bool *blocked);

/* Before an object is added to or removed from ROOT's family. */
int access_check_family(Store *store, const Pool *root);

/* Before POOL is renamed or dropped: nothing may be open on an object of its family. */
int access_check_none(Store *store, const Pool *pool);

/* Opens an access or a loan, if nothing overlaps it. A loan is the negative of *ID. */
int access_open(Store *store, const Object *object, const Value *place, AccessKind kind, i64 *id);

/* Ends the access to PLACE, if there is one, and says whether there was. */
int access_end_consumed(Store *store, Ref ref, const Value *place, bool *was_consumed);

int access_edge_is_consumed(Store *store, const Edge *edge, bool *consumed);

/* Visits each open access and loan, in the order of their opening. PLACE is a view, or NULL. */
typedef int AccessVisitor(void *context, i64 id, Ref ref, const Value *place, AccessKind kind);
int access_visit(Store *store, AccessVisitor *visitor, void *context);

/* Whether NUMBER has been given out as a loan, be it open or ended. */
static inline bool access_was_loan(const Store *store, i64 number) {
  return number < 0 && number >= -store->stores->accesses_opened;
}

/* The object of LOAN. One that has ended is an error. */
int access_find_loan(Store *store, i64 loan, Ref *ref);

int access_return_loan(Store *store, i64 loan);

/* As ref_from_value, but a loan gives its object, and lets the current call use what it guards. */
int access_resolve(Store *store, const Value *value, Ref *ref);

/* For xSync: refuses the commit while an access is open, and sets the loans aside. */
int access_prepare_commit(Store *store);

/* For xSavepoint. */
int access_begin_savepoint(Store *store, int savepoint);

/* For xRollbackTo, which may bring back accesses that had ended. */
void access_note_rollback(Store *store, int savepoint);

/* For xCommit and xRollback. */
void access_end_transaction(Store *store);

#endif
