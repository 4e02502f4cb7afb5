/*
** Reads a part of an object, and later puts it back exactly as it was. This is for undo and redo.
**
** Unlike objects.h, these run no finalizer, check no access, and neither count nor free what a ref
** leads to: the caller restores the counts as well. They do report their changes. And since a pool
** with `history = no` is not restored, they note the upkeep that refs to and from one may need.
**
** Each writer takes the PRESENT state, which the caller has just read, and the SAVED one.
*/
#ifndef COPYEXT_POOL_STORE_RESTORE_H
#define COPYEXT_POOL_STORE_RESTORE_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* All that is stored of one object. A zeroed Image is that of an object which does not exist. */
typedef struct Image {
  Record record;
  Holders holders;
  Value name; /* if it is a namespace */
} Image;

/* Fills the zeroed IMAGE, which the caller clears whatever the result. */
int image_read(Store *store, const Object *object, Image *image);
void image_clear(Image *image);

/* Adds, removes or morphs REF. A removal keeps the slot, and a morph keeps the holders. */
int restore_object(Store *store, Ref ref, const Image *present, const Image *saved);

/* Both records give the same fields, which their type declares, and which are not lists. */
int restore_fields(Store *store, const Object *object, const Record *present, const Record *saved);

/* The items that a list has at the positions from `first` to `last`. */
typedef struct ItemRange {
  const Field *field;
  i64 first, last;
  ItemList list;
} ItemRange;

static inline ItemRange item_range_of_all(const Field *field) {
  return (ItemRange){field, INT64_MIN, INT64_MAX};
}

/* Fills RANGE's empty list. */
int item_range_read(Ref holder, ItemRange *range);

int restore_items(Store *store, const Object *holder, const ItemRange *present,
                  const ItemRange *saved);

/* Adds DISTANCE to each index of the dynamic ARRAY from FIRST on. */
int restore_shift(Store *store, const Object *array, i64 first, i64 distance);

/* Adds GAINED, which may be negative, to the count of REF, if that finds anything. */
int restore_holders(Store *store, Ref ref, i64 gained);

/* REF has come back, or has been morphed. Fails if a pool with `history = no` cannot have it so. */
int restore_check_referrers(Store *store, Ref ref);

/* Frees the slot that was kept for REF, which will never be restored. */
int restore_free_slot(Store *store, Ref ref);

/* Whether REF's slot is kept: it has no object, and none can be added to it. */
int restore_slot_is_kept(Store *store, Ref ref, bool *is_kept);

#endif
