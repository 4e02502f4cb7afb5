/* Copies many objects of one type with INSERT ... SELECT, so that no value passes through C. */
#ifndef COPYEXT_COPY_BULK_H
#define COPYEXT_COPY_BULK_H

#include "copy/copy.h"

/* Writes the copies of ORIGINALS, which are of TYPE, in slot order, and have their slots. */
int bulk_write(CopyStep *step, const Pool *type, const RefList *originals);

#endif
