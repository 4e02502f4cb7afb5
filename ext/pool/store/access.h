/*
** Accesses, and the checks that they call for.
**
** An "access" is a claim on a "place", which is a whole object or one field or element of it.
** pool_consume opens one that lasts until the place is written again. A "loan", shared or mutable,
** is one that lasts until pool_return. None outlasts its transaction.
**
** Accesses are rows of copyext_accesses, so a savepoint or a failed call restores them with the
** data. Store.may_have_accesses is set when one opens, cleared when the last one ends, and set
** again by a rollback that may bring one back. While it is false, a check runs no SQL.
**
** A consumed field keeps its stored value, since it may be NOT NULL, but its refs are in no holder
** count.
*/
#ifndef COPYEXT_POOL_STORE_ACCESS_H
#define COPYEXT_POOL_STORE_ACCESS_H

#include "pool/store/edges.h"

/* The values of copyext_accesses.kind. */
typedef enum AccessKind { ACCESS_CONSUMED, ACCESS_SHARED, ACCESS_MUTABLE } AccessKind;

/* What a caller is about to do with a place, which decides the accesses that it overlaps. */
typedef enum Intent {
  INTENT_READ,
  INTENT_WRITE,  /* overwrite without reading: all that a consumed place allows */
  INTENT_MODIFY, /* read and write, as adding to a list does */
  INTENT_SHARE,  /* open a shared loan */
  INTENT_REMOVE  /* remove, or open a mutable loan: any access at all forbids it */
} Intent;

/*
** A place within an object is a Value: a field's name, or a dynamic element's key in NFC or its
** index. A NULL pointer for a place means the whole object.
*/
static inline Value access_place(const Field *field) {
  return value_text(field->name);
}

/* The slow half of access_check. */
int access_check_overlap(Store *store, const Object *object, const Value *place, Intent intent);

/* Fails if an open access forbids INTENT at PLACE in OBJECT. */
static inline int access_check(Store *store, const Object *object, const Value *place,
                               Intent intent) {
  return store->may_have_accesses ? access_check_overlap(store, object, place, intent) : SQLITE_OK;
}

/* access_check for FIELD. For a dynamic value, whose fields are one value, it checks the whole. */
int access_check_field(Store *store, const Object *object, const Field *field, Intent intent);

/*
** Checks that FIELD may be read in every object of POOL, as a search by that field does. If BLOCKED
** is not NULL, an overlap sets *BLOCKED and is no error.
*/
int access_check_column(Store *store, const Pool *pool, const Field *field, bool *blocked);

/* Before an object is added to or removed from ROOT's family: no whole object may be on loan. */
int access_check_family(Store *store, const Pool *root);

/* Before POOL is renamed or dropped: nothing may be open on an object of its family. */
int access_check_none(Store *store, const Pool *pool);

/* Fails with "PROBLEM npc.name: ..." if any access is open or, if ONLY_CONSUMED, any but a loan. */
int access_check_none_open(Store *store, bool only_consumed, const char *problem);

/* Opens an access, if none overlaps it. The user knows a loan as -*ID, which no ref can equal. */
int access_open(Store *store, const Object *object, const Value *place, AccessKind kind, i64 *id);

/* If PLACE in REF is consumed, ends that access. *WAS_CONSUMED says whether it was. */
int access_end_consumed(Store *store, Ref ref, const Value *place, bool *was_consumed);

/* Whether the field or element that has EDGE is consumed. */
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

/*
** As ref_from_value, but VALUE may be a loan. *REF is then the loan's object, and a mutable loan
** does not block the current call.
*/
int access_resolve(Store *store, const Value *value, Ref *ref);

/* For xSync: refuses the commit while a place is consumed, and sets the loans aside. */
int access_prepare_commit(Store *store);

/* For xSavepoint. */
int access_begin_savepoint(Store *store, int savepoint);

/* For xRollbackTo, which may bring back accesses that had ended. */
void access_note_rollback(Store *store, int savepoint);

/* For xCommit and xRollback. */
void access_end_transaction(Store *store);

#endif
