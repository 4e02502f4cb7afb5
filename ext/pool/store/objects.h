/*
** The door for every read and write of an object. SQL functions, DML and copies all come through
** here, so that type checks, holder counts and access checks cannot drift apart.
**
** The writers run inside store_write. Removal queues finalizers and frees; it runs none itself.
*/
#ifndef COPYEXT_POOL_STORE_OBJECTS_H
#define COPYEXT_POOL_STORE_OBJECTS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* OBJECT's type is NULL if REF, which may be 0, finds nothing. */
int object_find(Store *store, Ref ref, Object *object);

/* The same, but finding nothing is an error that says why. */
int object_require(Store *store, Ref ref, Object *object);

/* That error, for a REF that is known to find nothing. Never SQLITE_OK. */
int object_refuse_missing(Store *store, Ref ref);

/* Reads one field into the empty CELL. Without the access check, for the store's own books. */
int object_read_cell(Store *store, const Object *object, const Field *field, Cell *cell);
int object_peek_cell(Ref ref, const Field *field, Cell *cell);

/* One field as SQL shows it. The caller clears VALUE. */
int object_read(Store *store, const Object *object, const Field *field, Value *value);

/* The same by ref and a user's NAME. VALUE is left absent if REF finds nothing. */
int object_read_named(Store *store, Ref ref, const Value *name, Value *value);

/* Initializes RECORD with every field. The caller clears it whatever the result. */
int object_load(Store *store, const Object *object, Record *record);

/* Refuses new objects of TYPE while its pool is borrowed or being dropped. */
int object_check_addable(Store *store, const Pool *type);

int object_add(Store *store, const Record *record, Ref *ref);

/* Writes the fields that RECORD gives. Its type is OBJECT's or an ancestor of that. */
int object_update(Store *store, const Object *object, const Record *record);

int object_remove(Store *store, const Object *object);

/* Removes what REF finds, if anything, and runs its finalizers unless one is running. */
int object_remove_ref(Store *store, Ref ref, bool *removed);

/* The parts of adding and removing that concern one level, for a change of type. */
int object_add_level(Store *store, const Pool *level, Ref ref, const Record *record);
int object_remove_level(Store *store, const Pool *level, Ref ref);

/* Checks and counts the ref that FIELD of a new object got from its DEFAULT. */
int object_adopt_default(Store *store, Ref ref, const Field *field);

/* As object_remove, but it minds no access and queues no finalizer. */
int object_discard(Store *store, const Object *object);

/* For UPDATE OR REPLACE: each NULL that RECORD gives a NOT NULL field becomes the field's DEFAULT.
 */
int object_default_nulls(Store *store, const Object *object, Record *record);

#endif
