/*
** A scan is a cursor's pass over a pool. This keeps a scan from meeting an object twice, or one
** that was added after it began. The store tells each open scan of the refs that it hands out, so a
** scan during which nothing is added has nothing to remember.
*/
#ifndef COPYEXT_POOL_STORE_SCANS_H
#define COPYEXT_POOL_STORE_SCANS_H

#include "pool/store/store.h"

typedef struct Scan {
  struct Scan *next;
  int family;     /* 0 unless the scan is under way */
  Ref first_new;  /* the lowest ref in a slot that did not exist when it began, or 0 */
  RefMap skipped; /* objects added in reused slots, and those given to scan_remember */
} Scan;

void scan_begin(Store *store, Scan *scan, int family);

/* Accepts a scan that is zeroed or has ended. */
void scan_end(Store *store, Scan *scan);

static inline bool scan_skips(const Scan *scan, Ref ref) {
  return (scan->first_new && ref >= scan->first_new) ||
         (scan->skipped.count && ref_map_find(&scan->skipped, ref));
}

/*
** Has the scan skip REF from now on. A scan in the order of a field calls this for each object,
** since an update of that field could put the object ahead of the scan again.
*/
int scan_remember(Scan *scan, Ref ref);

/* Tell the open scans of a new object in a reused slot, or of new slots from that of FIRST on. */
int scans_note_reused(Store *store, Ref ref);
void scans_note_new_slots(Store *store, Ref first);

#endif
