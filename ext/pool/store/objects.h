/*
** Adds, updates and removes one object. Each call checks types, accesses and constraints, and keeps
** the holder counts, so the SQL functions and DML cannot differ in those.
**
** All run inside store_write. A removal queues finalizers and frees, and runs none itself.
*/
#ifndef COPYEXT_POOL_STORE_OBJECTS_H
#define COPYEXT_POOL_STORE_OBJECTS_H

#include "pool/store/read.h"

int object_add(Store *store, const Record *record, Ref *ref);

/* Writes the fields that RECORD gives. Its type is OBJECT's or an ancestor of that. */
int object_update(Store *store, const Object *object, const Record *record);

/*
** Writes a plain FIELD that only sums up others, as the length of a dynamic array does. No access
** is checked, since the caller has checked those to what it changed.
*/
int object_update_summary(Store *store, const Object *object, const Field *field, Value value);

/* For UPDATE OR REPLACE: each NULL that RECORD gives a NOT NULL field becomes its DEFAULT. */
int object_default_nulls(Store *store, const Object *object, Record *record);

/* Opens an exclusive access to PLACE. The refs in CONTENT, a cell of FIELD, lose their holder. */
int object_consume(Store *store, const Object *object, const Value *place, const Field *field,
                   const Cell *content);

int object_remove(Store *store, const Object *object);

/* Removes what REF finds, if anything, and runs its finalizers unless one is running. */
int object_remove_ref(Store *store, Ref ref, bool *removed);

#endif
