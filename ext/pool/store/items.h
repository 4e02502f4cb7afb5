/* Reads the items of a list, or the elements of a dynamic container. It checks no access. */
#ifndef COPYEXT_POOL_STORE_ITEMS_H
#define COPYEXT_POOL_STORE_ITEMS_H

#include "pool/store/record.h"

/* Visits the items of the list in order. An item's key is a view. The visitor must not write. */
typedef int ItemVisitor(void *context, const Item *item);
int items_visit(const Field *field, Ref holder, ItemVisitor *visitor, void *context);

/* Appends the items of the list to ITEMS, in order. */
int items_load(const Field *field, Ref holder, ItemList *items);

/* The same for the items at the positions from FIRST to LAST. */
int items_load_between(const Field *field, Ref holder, i64 first, i64 last, ItemList *items);

/* The position after the last item. */
int items_end(const Field *field, Ref holder, i64 *position);

int items_count(const Field *field, Ref holder, i64 *count);

/* Item number INDEX, counted from the end if negative. */
int items_at(const Field *field, Ref holder, i64 index, Item *item, bool *found);

/* The first item that refers to REF. */
int items_find(const Field *field, Ref holder, Ref ref, Item *item, bool *found);

/* The same, among the first COUNT items. */
int items_find_among_first(const Field *field, Ref holder, Ref ref, int count, Item *item,
                           bool *found);

/* The item at POSITION, or in a dynamic hash under the normalized KEY, in one seek. */
int items_at_position(const Field *field, Ref holder, i64 position, Item *item, bool *found);
int items_at_key(const Field *field, Ref holder, const Value *key, Item *item, bool *found);

/* The text KEY in NFC, the form in which keys are compared. The caller clears NORMAL. */
int items_normalize_key(Connection *connection, const Value *key, Value *normal);

#endif
