/* ON COPY NULL, DEFAULT and SUFFIX, for copies that are made one object at a time. */
#ifndef COPYEXT_POOL_COPY_MARKERS_H
#define COPYEXT_POOL_COPY_MARKERS_H

#include "pool/copy/options.h"
#include "pool/store/record.h"

/*
** Turns RECORD, which has the original's values, into that of a copy about to be inserted. Fields
** that SET gives take its values, whatever their marker. OPTIONS and SET may be NULL.
**
** A suffixed field that is UNIQUE is listed in `unique_suffixed`. The store adds its counter, as in
** 'plan copy 2', since which values are taken may depend on another field's DEFAULT.
*/
int markers_apply(Record *record, const CopyOptions *options, const Record *set);

/* Adds a remedy to the message for a constraint that a copy broke. Passes RC on. */
int markers_explain(Connection *connection, int rc);

#endif
