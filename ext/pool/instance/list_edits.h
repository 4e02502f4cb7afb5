/* Records the edits of a member's list, or dynamic container, as overrides of items or keys. */
#ifndef COPYEXT_POOL_INSTANCE_LIST_EDITS_H
#define COPYEXT_POOL_INSTANCE_LIST_EDITS_H

#include "pool/store/origins.h"

/* CHANGE is about to insert, take or rebind one item of MEMBER. */
int list_edits_note_item(Store *store, const Origin *member, const StoreChange *change);

/* FIELD is about to be replaced by AFTER. That counts as the fewest removals and insertions. */
int list_edits_note_write(Store *store, const Origin *member, const Field *field,
                          const ItemList *after);

/* Overrides the KEY, as it is spelled, of the hash REF. */
int list_edits_note_key(Store *store, Ref ref, const Value *key);

#endif
