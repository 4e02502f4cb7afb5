/*
** The rows that hold the items of lists. Taking an item out leaves a gap in the positions, so it
** moves no other. As in rows.h, nothing here checks a ref or counts a holder.
*/
#ifndef COPYEXT_POOL_STORE_ITEMS_H
#define COPYEXT_POOL_STORE_ITEMS_H

#include "pool/store/record.h"

/* Visits the items of the list in order. An item's key is a view. The visitor must not write. */
typedef int ItemVisitor(void *context, const Item *item);
int items_visit(const Field *field, Ref holder, ItemVisitor *visitor, void *context);

/* Appends the items of the list to ITEMS, in order. */
int items_load(const Field *field, Ref holder, ItemList *items);

int items_put(const Field *field, Ref holder, const Item *item);
int items_put_all(const Field *field, Ref holder, const ItemList *items);

/* Changes what the item at ITEM's position refers to, and nothing else. */
int items_replace(const Field *field, Ref holder, const Item *item);

int items_delete(const Field *field, Ref holder, i64 position);
int items_delete_all(const Field *field, Ref holder);

/* The position after the last item. */
int items_end(const Field *field, Ref holder, i64 *position);

int items_count(const Field *field, Ref holder, i64 *count);

/* Item number INDEX, counted from the end if negative; or the first that is REF. */
int items_at(const Field *field, Ref holder, i64 index, Item *item, bool *found);
int items_find(const Field *field, Ref holder, Ref ref, Item *item, bool *found);

/* The item at POSITION, or in a dynamic hash under the normalized KEY, in one seek. */
int items_at_position(const Field *field, Ref holder, i64 position, Item *item, bool *found);
int items_at_key(const Field *field, Ref holder, const Value *key, Item *item, bool *found);

/* The form in which the text KEY is matched. The caller clears NORMAL. */
int items_normalize_key(Connection *connection, const Value *key, Value *normal);

/* Adds DISTANCE to every position from FIRST on. */
int items_shift(const Field *field, Ref holder, i64 first, i64 distance);

/* Finds or makes a free *POSITION just before the item that is at NEXT. */
int items_make_room(const Field *field, Ref holder, i64 next, i64 *position);

/* The columns beyond holder, field, position and item, each after a comma, for LEVEL's items. */
static inline const char *items_key_columns(const Pool *level) {
  return level->dynamic ? ", key, spelling" : "";
}

/* An expression for an item's key as it was spelled. */
static inline const char *items_spelled_key(const Pool *level) {
  return level->dynamic ? "coalesce(spelling, key)" : "NULL";
}

#endif
