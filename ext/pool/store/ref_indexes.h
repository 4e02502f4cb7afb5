/*
** A "ref index" finds the objects whose field refers to a given one. A list has one if it is
** INDEXED. So does any field that an INVERSE names, unless it is an INDEXED column already. That
** INVERSE may be in another pool, so a change to one pool can add or drop a ref index of another.
**
** The ref index of a list covers only that list's rows of P_poolitems. A statement can use it only
** if it has the list's number as a literal.
*/
#ifndef COPYEXT_POOL_STORE_REF_INDEXES_H
#define COPYEXT_POOL_STORE_REF_INDEXES_H

#include "pool/schema/catalog.h"

static inline bool field_has_ref_index(const Field *field) {
  return field->list ? field->indexed || field->has_inverse : field->has_inverse && !field->indexed;
}

/* The name of FIELD's ref index, which the caller frees. */
int ref_index_name(const Field *field, char **name);

/* Creates those that POOL's fields lack. */
int ref_indexes_create(const Pool *pool);

/* Drops those that CATALOG does not call for, or will not once LEAVING, unless NULL, is dropped. */
int ref_indexes_drop_unused(const Catalog *catalog, const Pool *leaving);

/* After a pool is created or altered: refuses a wrong INVERSE, and then does both of the above. */
int ref_indexes_update(const Catalog *catalog);

#endif
