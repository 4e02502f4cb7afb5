/*
** The "boundary" runs between the pools that the history records and those with `history = no`. No
** strong ref may cross it, since undo would restore either the ref or its target's count alone.
*/
#ifndef COPYEXT_POOL_STORE_BOUNDARY_H
#define COPYEXT_POOL_STORE_BOUNDARY_H

#include "pool/store/store.h"

/* Fails if FIELD is strong, and TARGET is a pool on the other side. */
int boundary_check(const Field *field, const Pool *target);

/* The same for each field of CATALOG that names a pool. */
int boundary_check_declared(const Catalog *catalog);

/* The same for each ref in a field that names no pool. It reads all of those. */
int boundary_check_stored(Store *store);

#endif
