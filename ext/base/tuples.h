/* Tuples of values in the order of their arrival, found by their leading values. */
#ifndef COPYEXT_BASE_TUPLES_H
#define COPYEXT_BASE_TUPLES_H

#include "base/arena.h"
#include "base/value.h"

/* Set the two widths in a zeroed Tuples. A tuple never moves. */
typedef struct Tuples {
  int key_width, width;
  uint64_t nocase; /* a bit for each value of the key whose ASCII case does not matter */
  Value **at;
  int count, capacity;
  uint64_t *buckets; /* a hash above an index plus one; filled only when a search needs it */
  int bucket_count, hashed;
  Arena blocks;
  char *free_space;
  size_t free_size;
} Tuples;

/* Appends a copy of the `width` VALUES. */
int tuples_append(Tuples *tuples, const Value *values);

/* Makes VALUE a view of a copy of its bytes that lasts as long as TUPLES. */
int tuples_keep(Tuples *tuples, Value *value);

/* The index of a tuple whose key is identical to KEY, or -1. */
int tuples_find(Tuples *tuples, const Value *key, int *index);

/* Sorts COUNT INDEXES by the WIDTH values from FIRST on, as ORDER BY would with no collation. */
int tuples_sort(const Tuples *tuples, int first, int width, int *indexes, int count);

/* Leaves TUPLES empty, with the same widths. */
void tuples_clear(Tuples *tuples);

#endif
