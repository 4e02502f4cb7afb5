/*
** Makes `UPDATE ... FROM` safe for ON REMOVE and INVERSE, where SQLite does not say which columns
** the statement sets.
**
** SQLite reads all the rows first, and then passes every column of each. By then the write of one
** row may have changed another, as moving a child changes its parent's list, and the value that was
** read would undo that. So while such a statement runs, a listener keeps the "former" value of each
** field that has one of those markers or is named by one. To give that value is to write nothing.
*/
#ifndef COPYEXT_POOL_STORE_FORMER_VALUES_H
#define COPYEXT_POOL_STORE_FORMER_VALUES_H

#include "pool/store/record.h"
#include "pool/store/store.h"

extern const Listener former_values_listener;

/* RECORD is one row of such a statement, for the object REF. Takes out the former values. */
int former_values_omit(Store *store, Ref ref, Record *record);

/*
** Frees what is kept for statements that ran at the present `write_depth`, or deeper. Each new scan
** calls this, since a statement does all its scanning before it writes a row.
*/
void former_values_end(Store *store);

#endif
