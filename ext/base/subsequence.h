/* Finds which items of a reordered list can be said to have stayed, so that the fewest moved. */
#ifndef COPYEXT_BASE_SUBSEQUENCE_H
#define COPYEXT_BASE_SUBSEQUENCE_H

#include "base/sqlite.h"

/*
** Sets KEPT[i] for the members of a longest strictly rising subsequence of the COUNT VALUES, and
** clears it for the rest. A negative value is never kept. It takes O(n log n) time.
*/
int subsequence_longest(const int *values, int count, bool *kept);

#endif
