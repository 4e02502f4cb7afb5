/*
** A file's storage format is the number in its table copyext_format. It is the lowest that covers
** all that the file has ever used, so that older releases can open it for as long as possible.
*/
#ifndef COPYEXT_POOL_STORE_STORAGE_FORMAT_H
#define COPYEXT_POOL_STORE_STORAGE_FORMAT_H

#include "pool/store/store.h"

/*
** Raises the file's format to FORMAT, unless it is that or higher already. Call it in the write
** that first stores something which needs FORMAT. That write must also change the schema, because
** a connection that is already open reads the number again only then.
*/
int storage_format_raise(Store *store, StorageFormat format);

#endif
