/*
** Whether a dynamic value is what dynamic.h says it must be. Only values that come from elsewhere
** need asking: those of a damaged file, or of an imported document. A fault is worded to follow
** the value's name, and is NULL if there is none. An object of a typed pool has none.
*/
#ifndef COPYEXT_POOL_DYNAMIC_INVARIANTS_H
#define COPYEXT_POOL_DYNAMIC_INVARIANTS_H

#include "pool/schema/catalog.h"
#include "pool/store/record.h"

/* All that can be told without knowing whose refs RECORD has. */
const char *invariants_of_value(const Record *record);

/* The rest, for a RECORD that has passed the above and has CATALOG's refs. */
const char *invariants_of_target(const Catalog *catalog, const Record *record);

/* Both, for a stored value. */
const char *invariants_of_stored(const Catalog *catalog, const Record *record);

#endif
