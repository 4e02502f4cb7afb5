/* A list of tuples of values, with a hash table. A tuple's key is its first few values. */
#ifndef COPYEXT_BASE_TUPLES_H
#define COPYEXT_BASE_TUPLES_H

#include "base/arena.h"
#include "base/value.h"

/* To make one, zero it and set the two widths. A tuple never moves in memory. */
typedef struct Tuples {
  int key_width;   /* the values in a key */
  int width;       /* the values in a tuple, its key included */
  uint64_t nocase; /* a bit for each value of the key whose ASCII case does not matter */
  Value **at;
  int count, capacity;
  uint64_t *buckets; /* 0 if empty; else a hash in the high half, and an index + 1 in the low */
  int bucket_count;
  int hashed;       /* how many tuples are in `buckets`; tuples_find adds the rest */
  Arena blocks;     /* they hold the tuples and their bytes */
  char *free_space; /* the unused end of the newest block */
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
