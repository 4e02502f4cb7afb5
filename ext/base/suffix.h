/* How a copy gets a name of its own: `plan copy`, or if that is taken `plan copy 2`, and so on. */
#ifndef COPYEXT_BASE_SUFFIX_H
#define COPYEXT_BASE_SUFFIX_H

#include "base/value.h"

/*
** Makes *JOINED, an owned TEXT: the bytes of STEM, those of SUFFIX and, if COUNTER is above 1, a
** space and COUNTER. STEM and SUFFIX are each TEXT or a BLOB.
*/
int suffix_join(const Value *stem, const Value *suffix, i64 counter, Value *joined);

enum { COUNTERS_TRIED_IN_TURN = 16 };

/* Sets *TAKEN if the name that COUNTER gives is in use. */
typedef int CounterTest(void *argument, i64 counter, bool *taken);

/*
** Finds the lowest free counter up to 16, or beyond that a free one that follows a taken one. It
** calls IS_TAKEN fewer than 100 times; the last call need not be for the answer. If it finds no
** free counter, *COUNTER is a taken one, so that the caller's own write reports the collision.
*/
int suffix_find_counter(CounterTest *is_taken, void *argument, i64 *counter);

#endif
