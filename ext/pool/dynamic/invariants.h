/*
** Checks that a dynamic value is laid out as dynamic.h says. Only values from a file that may be
** damaged, or from an imported document, need this. Each function returns NULL, or a fault worded
** to follow the value's name: "has no known type". An object of a typed pool always passes.
*/
#ifndef COPYEXT_POOL_DYNAMIC_INVARIANTS_H
#define COPYEXT_POOL_DYNAMIC_INVARIANTS_H

#include "pool/schema/catalog.h"
#include "pool/store/record.h"

/* The checks that need no catalog, and so hold for the refs of another database too. */
const char *invariants_of_value(const Record *record);

/* Checks `target`. RECORD has passed invariants_of_value, and its refs are CATALOG's. */
const char *invariants_of_target(const Catalog *catalog, const Record *record);

/* Both checks, for a stored value. */
const char *invariants_of_stored(const Catalog *catalog, const Record *record);

#endif
