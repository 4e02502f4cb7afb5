/*
** Hands out refs and takes them back.
**
** The lowest free slot goes first, one generation on. Failing that comes a new slot: the one after
** both the last live object and the family's watermark. A slot whose generations have run out is
** never freed; it raises the watermark instead, as dropping the pool does. All of this is in the
** file, so the same statements give the same refs on any connection.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_SLOTS_H
#define COPYEXT_POOL_STORE_INTERNAL_SLOTS_H

#include "pool/store/store.h"

/* Fills REFS. Their objects must be inserted before any more of the family are taken. */
int slots_take(Store *store, const Pool *root, Ref *refs, int count);

int slots_free(Store *store, const Pool *root, Ref ref);

/* Raises the watermark above every slot of a family that is about to be dropped. */
int slots_retire_all(Store *store, const Pool *root);

/* The same when it is unknown which slots were issued: no later pool gets any. */
int slots_retire_family(const Pool *root);

#endif
