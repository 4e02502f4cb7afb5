/* Inserts the row of a copy whose UNIQUE names may need a counter: `plan copy 2`. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_SUFFIXES_H
#define COPYEXT_POOL_STORE_INTERNAL_SUFFIXES_H

#include "pool/store/record.h"

/* As rows_insert, but each field in RECORD's `unique_suffixed` gets a counter if it is taken. */
int suffixes_insert_row(const Pool *level, Ref ref, const Record *record, bool held);

#endif
