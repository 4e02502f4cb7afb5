/*
** Hands out refs and takes them back. A ref is a slot, a family and a generation (base/ref.h).
**
** The lowest free slot is used first, with its next generation. Failing that comes a new slot: the
** one after both the last live object and the family's "watermark", at or below which no slot is
** new. A slot whose generations have run out is "retired": it is never freed, and raises the
** watermark. Dropping a pool retires all its slots. All of this is in the file, so the same
** statements give the same refs on any connection.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_SLOTS_H
#define COPYEXT_POOL_STORE_INTERNAL_SLOTS_H

#include "pool/store/store.h"

/* Gives COUNT new REFS in ROOT's family. Insert their objects before taking any more. */
int slots_take(Store *store, const Pool *root, Ref *refs, int count);

int slots_free(const Pool *root, Ref ref);

/* In place of slots_free: "keeps" the slot, which is as if retired until slots_free is called. */
int slots_keep(const Pool *root, Ref ref);
int slots_is_kept(const Pool *root, Ref ref, bool *is_kept);

/*
** The same in the steps of a simple write, through Store.slots: see slot_buffer.h. slots_peek gives
** the ref that slots_take would, and takes nothing. Once the object's row is in, slots_take_peeked
** takes it. A removal makes what was peeked out of date.
*/
int slots_peek(Store *store, const Pool *root, Ref *ref);
int slots_take_peeked(Store *store, const Pool *root, bool may_owe);
void slots_forget_peeked(Store *store);
int slots_free_later(Store *store, const Pool *root, Ref ref);

/* Retires every slot that ROOT, which is about to be dropped, has used. */
int slots_retire_all(const Pool *root);

/* Retires all the slots of ROOT's family, when it is unknown which were used. */
int slots_retire_family(const Pool *root);

#endif
