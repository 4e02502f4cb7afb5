/*
** A list of tuples of values, with a hash table. A tuple's key is its first few values.
**
** A value takes nine bytes, so that a call can keep a few for each of millions of rows. The values
** that are read back are views, which last as long as the list does.
*/
#ifndef COPYEXT_BASE_TUPLES_H
#define COPYEXT_BASE_TUPLES_H

#include "base/arena.h"
#include "base/value.h"

/* To make one, zero it and set the two widths. */
typedef struct Tuples {
  int key_width;   /* the values in a key */
  int width;       /* the values in a tuple, its key included */
  uint64_t nocase; /* a bit for each value of the key whose ASCII case does not matter */
  int count, capacity;
  uint8_t *packed;   /* for each value, its type and then its number or the address of its bytes */
  uint32_t *buckets; /* 0 if empty; else a few bits of a hash, above an index + 1 */
  int bucket_count;
  int hashed;       /* how many tuples are in `buckets`; tuples_find adds the rest */
  int rising;       /* how many of the first keys are known to be integers that go up */
  Arena blocks;     /* they hold the bytes of text and BLOBs, each after its size */
  char *free_space; /* the unused end of the newest block */
  size_t free_size;
} Tuples;

enum { PACKED_VALUE_SIZE = 1 + sizeof(i64) };

/* Appends a copy of the `width` VALUES. */
int tuples_append(Tuples *tuples, const Value *values);

/* Gives TUPLES, which is empty, COUNT tuples of absent values. */
int tuples_fill(Tuples *tuples, int count);

static inline Value tuples_value(const Tuples *tuples, int index, int position) {
  assert(index >= 0 && index < tuples->count && position >= 0 && position < tuples->width);
  const uint8_t *packed =
      tuples->packed + ((size_t)index * (size_t)tuples->width + position) * PACKED_VALUE_SIZE;
  Value value = {*packed};
  memcpy(&value.integer, packed + 1, sizeof value.integer);
  if (value_has_bytes(&value)) memcpy(&value.size, value.bytes - sizeof(int), sizeof(int));
  return value;
}

/* Gives the `width` VALUES of a tuple. */
void tuples_read(const Tuples *tuples, int index, Value *values);

/* Replaces a value that is not part of the key. */
int tuples_set(Tuples *tuples, int index, int position, const Value *value);

/* Makes VALUE a view of a copy of its bytes that lasts as long as TUPLES. */
int tuples_keep(Tuples *tuples, Value *value);

/* The index of a tuple whose key is identical to KEY, or -1. */
int tuples_find(Tuples *tuples, const Value *key, int *index);

/* Frees the hash table. The next tuples_find builds it again. */
void tuples_unhash(Tuples *tuples);

/* Sorts COUNT INDEXES by the WIDTH values from FIRST on, as ORDER BY would with no collation. */
int tuples_sort(const Tuples *tuples, int first, int width, int *indexes, int count);

/* Leaves TUPLES empty, with the same widths. */
void tuples_clear(Tuples *tuples);

/* Adds VALUE to HASH. With IGNORES_CASE, text that differs only in ASCII case hashes alike. */
uint64_t value_hash(uint64_t hash, const Value *value, bool ignores_case);

#endif
