/*
** Adds many objects that may refer to one another, as a copy or an import does. Each row is written
** once, with its final refs, so that NOT NULL and UNIQUE hold even round a cycle:
**
**   1. batch_reserve gives the refs;
**   2. batch_add, or clone.h for many at once, writes each object. A target may not exist yet, so
**      no ref is checked or counted. The caller says how many holders each object starts with;
**   3. batch_link or batch_hold counts each strong ref that those numbers did not include.
**
** All run inside one store_write, whose failure undoes a batch that is half done.
*/
#ifndef COPYEXT_POOL_STORE_BATCH_H
#define COPYEXT_POOL_STORE_BATCH_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Gives COUNT new REFS in ROOT's family. Add all their objects before any other of the family. */
int batch_reserve(Store *store, const Pool *root, Ref *refs, int count);

/* Writes the object REF, which starts with HOLDERS holders. */
int batch_add(Store *store, Ref ref, const Record *record, i64 holders);

/* The same for COUNT OBJECTS and their RECORDS, faster. *FAILED is the index of one that fails. */
int batch_add_all(Store *store, const Clone *objects, const Record *records, int count,
                  int *failed);

/* Adds ITEM to the dynamic value HOLDER. Its target must have this ref in its count already. */
int batch_add_item(Store *store, Ref holder, const Field *field, const Item *item);

/* Checks and counts the refs that FIELD of REF got from CELL or, given none, from its DEFAULT. */
int batch_link(Store *store, Ref ref, const Field *field, const Cell *cell);

/* Counts COUNT more refs to TARGET, which the caller knows to fit their fields. It may be dead. */
int batch_hold(Store *store, Ref target, i64 count);

#endif
