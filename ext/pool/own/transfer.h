/* pool_transfer: takes an item from one place and puts it in another, inside one store_write. */
#ifndef COPYEXT_POOL_OWN_TRANSFER_H
#define COPYEXT_POOL_OWN_TRANSFER_H

#include "pool/dynamic/path.h"

/*
** FROM and TO are from any_list_path. Each names a list, a dynamic array, or a place for one ref.
** INDEX is as for list_insert, and counts in TO once ITEM has left FROM.
*/
int transfer_item(Store *store, Ref item, const Path *from, const Path *to, const i64 *index);

#endif
