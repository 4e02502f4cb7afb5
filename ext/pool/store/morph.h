/* Changes an object to another type of its family, in place. */
#ifndef COPYEXT_POOL_STORE_MORPH_H
#define COPYEXT_POOL_STORE_MORPH_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/*
** OBJECT takes RECORD's type and the fields that RECORD gives. It keeps the levels that the two
** types share. The others go as in a removal, finalizers included.
*/
int object_morph(Store *store, const Object *object, const Record *record);

#endif
