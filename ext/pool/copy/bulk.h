/* Copies many objects of one type, with two statements for each table that they have rows in. */
#ifndef COPYEXT_POOL_COPY_BULK_H
#define COPYEXT_POOL_COPY_BULK_H

#include "base/slot_order.h"
#include "pool/copy/copy.h"

/* False if a level of TYPE has more fields than a statement can hand over at once. */
bool bulk_takes(const Pool *type);

/* Writes the copies of ORIGINALS, which are of TYPE, in slot order, and have their slots. */
int bulk_write(CopyStep *step, const Pool *type, const SlotOrder *originals);

#endif
