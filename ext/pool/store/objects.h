/*
** Adds, updates and removes one object. Each call checks types, accesses and constraints, keeps the
** holder counts and reports the change, so the SQL functions and DML cannot differ in those.
**
** All run inside store_write. object_remove only queues the object's finalizers, and the targets
** that it leaves with no holder: see write.h.
*/
#ifndef COPYEXT_POOL_STORE_OBJECTS_H
#define COPYEXT_POOL_STORE_OBJECTS_H

#include "pool/store/read.h"

int object_add(Store *store, const Record *record, Ref *ref);

/* Writes the fields that RECORD gives. Its type is OBJECT's or an ancestor of that. */
int object_update(Store *store, const Object *object, const Record *record);

/* The same, with CAUSE in the report of changes. */
int object_update_as(Store *store, Cause cause, const Object *object, const Record *record);

/*
** For an UPDATE in which SQLite marks every column as written. If anybody listens to changes, this
** takes out of RECORD each field that it would leave as it is. See also former_values.h.
*/
int object_omit_unchanged(Store *store, const Object *object, Record *record);

/*
** Writes a plain FIELD that is derived from other data, such as the length of a dynamic array. No
** access is checked, since the caller has checked those to that data.
*/
int object_update_summary(Store *store, const Object *object, const Field *field, Value value);

/* Another object that has a UNIQUE value which RECORD would give OBJECT, or 0. */
int object_find_duplicate(const Object *object, const Record *record, Ref *duplicate);

/* For UPDATE OR REPLACE: each NULL that RECORD gives a NOT NULL field becomes its DEFAULT. */
int object_default_nulls(Store *store, const Object *object, Record *record);

/* Marks PLACE as consumed. The strong refs in CONTENT, its cell of FIELD, stop being holders. */
int object_consume(Store *store, const Object *object, const Value *place, const Field *field,
                   const Cell *content);

int object_remove(Store *store, const Object *object);

/* Removes what REF finds, if anything, and then calls finalizers_run. REMOVED may be NULL. */
int object_remove_ref(Store *store, Ref ref, bool *removed);

#endif
