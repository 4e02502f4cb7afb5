/*
** Resolves what ref fields say about other pools: their targets, their INVERSE and their ON REMOVE.
**
** A pool may name one that does not exist yet, since two pools may name each other. Until it does,
** an INVERSE of one of its fields is "unresolved", and is NULL in every object.
*/
#ifndef COPYEXT_POOL_SCHEMA_REF_FIELDS_H
#define COPYEXT_POOL_SCHEMA_REF_FIELDS_H

#include "pool/schema/catalog.h"

/* For a CATALOG that has all its pools. An INVERSE that makes no sense is left unresolved. */
int ref_fields_resolve(Catalog *catalog);

/* Fails, and says why, if INVERSE is unresolved although the pool that it names exists. */
int ref_fields_check_inverse(const Field *inverse);

#endif
