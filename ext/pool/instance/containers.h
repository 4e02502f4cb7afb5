/*
** What is special about dynamic values in instances. A hash is overridden key by key, and an array
** item by item, as a list is. Anything else that is written to a value overrides all its content.
*/
#ifndef COPYEXT_POOL_INSTANCE_CONTAINERS_H
#define COPYEXT_POOL_INSTANCE_CONTAINERS_H

#include "pool/dynamic/dynamic.h"
#include "pool/store/overrides.h"

DynamicKind container_kind(const Record *value);

/* Whether VALUE refers to nothing: it is neither a container nor a ref. */
static inline bool container_is_scalar(const Record *value) {
  DynamicKind kind = container_kind(value);
  return !kind_is_container(kind) && kind != KIND_REF;
}

/*
** Whether OVERRIDES keep all of VALUE from following ORIGIN, which may have no type. That is so if
** it was written whole, or if its edits cannot be laid over ORIGIN: that is now of another kind, or
** one of the two is an array with holes.
*/
bool container_is_overridden(const Record *value, const Record *origin,
                             const OverrideList *overrides);

/* Gives ITEMS the positions that they would have in a new FIELD. */
void container_renumber(const Field *field, ItemList *items);

/* Takes out the null ITEMS of an array, in which a hole has no item. */
void container_drop_nulls(ItemList *items);

/* As cells_identical, but an array's items must also have the same indexes. */
bool container_has_items(const Record *value, const Field *field, const ItemList *items);

#endif
