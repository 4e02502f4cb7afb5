#include "pool/store/scans.h"

#include "pool/store/former_values.h"

void scan_begin(Store *store, Scan *scan, int family) {
  assert(family > 0);
  if (store->former_values) former_values_end(store);
  *scan = (Scan){.next = store->scans, .family = family};
  store->scans = scan;
}

void scan_end(Store *store, Scan *scan) {
  if (!scan->family) return;
  Scan **link = &store->scans;
  while (*link != scan)
    link = &(*link)->next;
  *link = scan->next;
  ref_map_clear(&scan->skipped);
  *scan = (Scan){0};
}

int scan_remember(Scan *scan, Ref ref) {
  return ref_set_add(&scan->skipped, ref);
}

int scans_note_reused(Store *store, Ref ref) {
  for (Scan *scan = store->scans; scan; scan = scan->next) {
    if (scan->family == ref_family(ref) && !scan_skips(scan, ref)) TRY(scan_remember(scan, ref));
  }
  return SQLITE_OK;
}

void scans_note_new_slots(Store *store, Ref first) {
  for (Scan *scan = store->scans; scan; scan = scan->next) {
    if (scan->family == ref_family(first) && !scan->first_new) scan->first_new = first;
  }
}
