#include "base/subsequence.h"

#include "base/memory.h"

int subsequence_longest(const int *values, int count, bool *kept) {
  /* Of the subsequences of length n + 1 so far, the one that ends lowest ends at index ends[n]. */
  int *ends = memory_zeroed(2 * (i64)count, sizeof *ends);
  if (!ends) return SQLITE_NOMEM;
  int *previous = ends + count, longest = 0;
  for (int i = 0; i < count; i++) {
    kept[i] = false;
    if (values[i] < 0) continue;
    int low = 0, high = longest;
    while (low < high) {
      int middle = low + (high - low) / 2;
      if (values[ends[middle]] < values[i]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    previous[i] = low > 0 ? ends[low - 1] : -1;
    ends[low] = i;
    if (low == longest) longest++;
  }
  for (int i = longest > 0 ? ends[longest - 1] : -1; i >= 0; i = previous[i])
    kept[i] = true;
  sqlite3_free(ends);
  return SQLITE_OK;
}
