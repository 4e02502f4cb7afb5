#include "base/tuples.h"

#include "base/memory.h"

enum { SMALLEST_TUPLE_BLOCK = 1 << 10, TUPLE_BLOCK_DOUBLINGS = 6 };

/* A bucket has an index + 1 in its low bits, and in the others enough of a hash to skip most. */
enum { MOST_TUPLES = 1 << 26, BUCKET_INDEX_MASK = 2 * MOST_TUPLES - 1 };

static void *tuples_allocate(Tuples *tuples, size_t size) {
  if (size > tuples->free_size) {
    int blocks = tuples->blocks.count;
    size_t block = (size_t)SMALLEST_TUPLE_BLOCK
                   << (blocks < TUPLE_BLOCK_DOUBLINGS ? blocks : TUPLE_BLOCK_DOUBLINGS);
    if (size > block / 4) return arena_own(&tuples->blocks, sqlite3_malloc64(size));
    tuples->free_space = arena_own(&tuples->blocks, sqlite3_malloc64(block));
    tuples->free_size = tuples->free_space ? block : 0;
    if (!tuples->free_space) return NULL;
  }
  tuples->free_size -= size;
  tuples->free_space += size;
  return tuples->free_space - size;
}

int tuples_keep(Tuples *tuples, Value *value) {
  value->owned = value->json = false;
  if (!value_has_bytes(value)) return SQLITE_OK;
  char *bytes = tuples_allocate(tuples, sizeof(int) + (size_t)value->size + 1);
  if (!bytes) {
    *value = (Value){0};
    return SQLITE_NOMEM;
  }
  memcpy(bytes, &value->size, sizeof(int));
  bytes += sizeof(int);
  memcpy(bytes, value->bytes, (size_t)value->size);
  bytes[value->size] = 0;
  value->bytes = bytes;
  return SQLITE_OK;
}

static int tuples_pack(Tuples *tuples, int index, int position, Value value) {
  if (value_has_bytes(&value)) TRY(tuples_keep(tuples, &value));
  uint8_t *packed =
      tuples->packed + ((size_t)index * (size_t)tuples->width + position) * PACKED_VALUE_SIZE;
  *packed = value.type;
  memcpy(packed + 1, &value.integer, sizeof value.integer);
  return SQLITE_OK;
}

int tuples_append(Tuples *tuples, const Value *values) {
  if (tuples->count == MOST_TUPLES) return SQLITE_TOOBIG;
  if (tuples->count == tuples->capacity)
    TRY(memory_grow(&tuples->packed, &tuples->capacity,
                    (size_t)(tuples->width > 0 ? tuples->width : 1) * PACKED_VALUE_SIZE));
  for (int i = 0; i < tuples->width; i++)
    TRY(tuples_pack(tuples, tuples->count, i, values[i]));
  tuples->count++;
  return SQLITE_OK;
}

int tuples_fill(Tuples *tuples, int count) {
  assert(!tuples->packed);
  tuples->packed = memory_zeroed((i64)count * tuples->width, PACKED_VALUE_SIZE);
  if (!tuples->packed) return SQLITE_NOMEM;
  tuples->count = tuples->capacity = count;
  return SQLITE_OK;
}

void tuples_read(const Tuples *tuples, int index, Value *values) {
  for (int i = 0; i < tuples->width; i++)
    values[i] = tuples_value(tuples, index, i);
}

int tuples_set(Tuples *tuples, int index, int position, const Value *value) {
  assert(index < tuples->count && position >= tuples->key_width && position < tuples->width);
  return tuples_pack(tuples, index, position, *value);
}

static uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash ^= word;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
  return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
}

uint64_t value_hash(uint64_t hash, const Value *value, bool ignores_case) {
  if (value_is_null(value)) return hash;
  hash += value->type * 0xd6e8feb86659fd93U;
  if (value->type == SQLITE_FLOAT && value->real == 0) return hash; /* -0.0 equals 0.0 */
  if (!value_has_bytes(value)) return hash_word(hash, (uint64_t)value->integer);
  uint64_t fold = ignores_case && value->type == SQLITE_TEXT ? 0x2020202020202020U : 0, word;
  size_t left = (size_t)value->size;
  const char *at = value->bytes;
  for (hash = hash_word(hash, left); left >= sizeof word; left -= sizeof word, at += sizeof word) {
    memcpy(&word, at, sizeof word);
    hash = hash_word(hash, word | fold);
  }
  word = 0;
  memcpy(&word, at, left);
  return hash_word(hash, word | fold);
}

static bool tuples_ignore_case(const Tuples *tuples, int position) {
  return position < 64 && (tuples->nocase >> position & 1);
}

static bool tuples_has_key(const Tuples *tuples, int index, const Value *key) {
  for (int i = 0; i < tuples->key_width; i++) {
    Value own = tuples_value(tuples, index, i);
    if (value_identical(&own, &key[i])) continue;
    if (!tuples_ignore_case(tuples, i) || own.type != SQLITE_TEXT || key[i].type != SQLITE_TEXT)
      return false;
    if (own.size != key[i].size || sqlite3_strnicmp(own.bytes, key[i].bytes, own.size))
      return false;
  }
  return true;
}

static uint32_t tuples_first_bucket(const Tuples *tuples, uint64_t hash) {
  return (uint32_t)((hash >> 32) * (uint64_t)tuples->bucket_count >> 32);
}

static uint32_t tuples_next_bucket(const Tuples *tuples, uint32_t bucket) {
  return (bucket + 1) & (uint32_t)(tuples->bucket_count - 1);
}

void tuples_unhash(Tuples *tuples) {
  sqlite3_free(tuples->buckets);
  tuples->buckets = NULL;
  tuples->bucket_count = tuples->hashed = 0;
}

static int tuples_update_buckets(Tuples *tuples) {
  if (tuples->count > tuples->bucket_count / 4 * 3) {
    tuples_unhash(tuples);
    int count = 16;
    while (count / 4 * 3 < tuples->count)
      count *= 2;
    tuples->buckets = memory_zeroed(count, sizeof *tuples->buckets);
    if (!tuples->buckets) return SQLITE_NOMEM;
    tuples->bucket_count = count;
  }
  while (tuples->hashed < tuples->count) {
    uint64_t hash = 0;
    for (int i = 0; i < tuples->key_width; i++) {
      Value value = tuples_value(tuples, tuples->hashed, i);
      hash = value_hash(hash, &value, tuples_ignore_case(tuples, i));
    }
    uint32_t at = tuples_first_bucket(tuples, hash);
    while (tuples->buckets[at])
      at = tuples_next_bucket(tuples, at);
    tuples->buckets[at] = ((uint32_t)hash & ~BUCKET_INDEX_MASK) | (uint32_t)++tuples->hashed;
  }
  return SQLITE_OK;
}

/*
** Rows mostly arrive in the order of their rowids, and often with no gaps. For as long as the keys
** are integers that go up, a greater one is known to be absent, and the others are first sought
** where they would be without gaps. Returns false if the hash table must decide.
*/
static bool find_among_rising_keys(Tuples *tuples, i64 key, int *index) {
  for (; tuples->rising < tuples->count; tuples->rising++) {
    Value next = tuples_value(tuples, tuples->rising, 0);
    if (next.type != SQLITE_INTEGER) return false;
    if (tuples->rising > 0 && next.integer <= tuples_value(tuples, tuples->rising - 1, 0).integer)
      return false;
  }
  i64 first = tuples_value(tuples, 0, 0).integer;
  if (key < first || key > tuples_value(tuples, tuples->count - 1, 0).integer) return true;
  uint64_t place = (uint64_t)key - (uint64_t)first;
  if (place >= (uint64_t)tuples->count || tuples_value(tuples, (int)place, 0).integer != key)
    return false;
  *index = (int)place;
  return true;
}

int tuples_find(Tuples *tuples, const Value *key, int *index) {
  *index = -1;
  if (tuples->count == 0) return SQLITE_OK;
  if (tuples->key_width == 1 && key->type == SQLITE_INTEGER &&
      find_among_rising_keys(tuples, key->integer, index))
    return SQLITE_OK;
  if (tuples->hashed < tuples->count) TRY(tuples_update_buckets(tuples));
  uint64_t hash = 0;
  for (int i = 0; i < tuples->key_width; i++)
    hash = value_hash(hash, &key[i], tuples_ignore_case(tuples, i));
  for (uint32_t at = tuples_first_bucket(tuples, hash); tuples->buckets[at];
       at = tuples_next_bucket(tuples, at)) {
    if ((tuples->buckets[at] ^ (uint32_t)hash) > BUCKET_INDEX_MASK) continue;
    int candidate = (int)(tuples->buckets[at] & BUCKET_INDEX_MASK) - 1;
    if (!tuples_has_key(tuples, candidate, key)) continue;
    *index = candidate;
    break;
  }
  return SQLITE_OK;
}

static int storage_class_rank(const Value *value) {
  if (value_is_null(value)) return 0;
  return value_has_bytes(value) ? value->type : 1;
}

static int compare_stored_values(const Value *a, const Value *b) {
  if (a->type == SQLITE_INTEGER && b->type == SQLITE_INTEGER) {
    return (a->integer > b->integer) - (a->integer < b->integer);
  }
  int order = storage_class_rank(a) - storage_class_rank(b);
  if (order != 0 || value_is_null(a)) return order;
  if (value_has_bytes(a)) {
    order = memcmp(a->bytes, b->bytes, (size_t)(a->size < b->size ? a->size : b->size));
    return order != 0 ? order : a->size - b->size;
  }
  double x = a->type == SQLITE_FLOAT ? a->real : (double)a->integer;
  double y = b->type == SQLITE_FLOAT ? b->real : (double)b->integer;
  return (x > y) - (x < y);
}

static bool tuples_in_order(const Tuples *tuples, int first, int width, int a, int b) {
  Value x = tuples_value(tuples, a, first), y = tuples_value(tuples, b, first);
  if (x.type == SQLITE_INTEGER && y.type == SQLITE_INTEGER && x.integer != y.integer)
    return x.integer < y.integer;
  int order = 0;
  for (int i = first; i < first + width && order == 0; i++) {
    Value left = tuples_value(tuples, a, i), right = tuples_value(tuples, b, i);
    order = compare_stored_values(&left, &right);
  }
  return order <= 0;
}

/* A merge sort: it is stable, and rows mostly arrive in long runs that are already in order. */
int tuples_sort(const Tuples *tuples, int first, int width, int *indexes, int count) {
  assert(first >= 0 && first + width <= tuples->width);
  int sorted = 1;
  while (sorted < count &&
         tuples_in_order(tuples, first, width, indexes[sorted - 1], indexes[sorted]))
    sorted++;
  if (sorted >= count) return SQLITE_OK;
  int *left = memory_zeroed(count, sizeof *left);
  if (!left) return SQLITE_NOMEM;
  for (int run = 1; run < count; run *= 2) {
    for (int middle = run; middle < count; middle += 2 * run) {
      if (tuples_in_order(tuples, first, width, indexes[middle - 1], indexes[middle])) continue;
      int out = middle - run, right = middle, end = middle + run < count ? middle + run : count;
      memcpy(left, indexes + out, (size_t)run * sizeof *left);
      for (int i = 0; i < run;) {
        bool from_left =
            right == end || tuples_in_order(tuples, first, width, left[i], indexes[right]);
        indexes[out++] = from_left ? left[i++] : indexes[right++];
      }
    }
  }
  sqlite3_free(left);
  return SQLITE_OK;
}

void tuples_clear(Tuples *tuples) {
  sqlite3_free(tuples->packed);
  sqlite3_free(tuples->buckets);
  arena_clear(&tuples->blocks);
  *tuples = (Tuples){tuples->key_width, tuples->width, tuples->nocase};
}
