/*
** Keeps a scan from meeting an object twice, or one that was added after it began. The store tells
** each open scan of the refs it hands out; a scan that nobody writes under pays nothing.
*/
#ifndef COPYEXT_POOL_STORE_SCANS_H
#define COPYEXT_POOL_STORE_SCANS_H

#include "pool/store/store.h"

typedef struct Scan {
  struct Scan *next;
  int family;    /* 0 unless the scan is under way */
  Ref first_new; /* the lowest ref in a slot that did not exist when it began, or 0 */
  RefMap passed; /* objects put in old slots since; in an index scan, those already met too */
} Scan;

void scan_begin(Store *store, Scan *scan, int family);

/* Accepts a scan that is zeroed or has ended. */
void scan_end(Store *store, Scan *scan);

static inline bool scan_skips(const Scan *scan, Ref ref) {
  return (scan->first_new && ref >= scan->first_new) ||
         (scan->passed.count && ref_map_find(&scan->passed, ref));
}

/* For a scan in the order of some field, since a write can move an object ahead of it again. */
int scan_remember(Scan *scan, Ref ref);

int scans_note_reused(Store *store, Ref ref);
void scans_note_new_slots(Store *store, Ref first);

#endif
