/* Reads the fields of an object. A field that is consumed or mutably borrowed is an error. */
#ifndef COPYEXT_POOL_STORE_READ_H
#define COPYEXT_POOL_STORE_READ_H

#include "pool/store/find.h"

/* Reads one field into the empty CELL. */
int object_read_cell(Store *store, const Object *object, const Field *field, Cell *cell);

/* One field as SQL shows it. The caller clears VALUE. */
int object_read(Store *store, const Object *object, const Field *field, Value *value);

/* The same by ref and a user's NAME. VALUE is left absent if REF finds nothing. */
int object_read_named(Store *store, Ref ref, const Value *name, Value *value);

/* Initializes RECORD with every field. The caller clears it whatever the result. */
int object_load(Store *store, const Object *object, Record *record);

#endif
