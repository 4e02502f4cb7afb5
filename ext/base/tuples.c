#include "base/tuples.h"

#include "base/memory.h"

enum { SMALLEST_TUPLE_BLOCK = 1 << 10, TUPLE_BLOCK_DOUBLINGS = 6, MOST_TUPLES = 1 << 26 };

static void *tuples_allocate(Tuples *tuples, size_t size) {
  size = (size + 7) & ~(size_t)7;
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
  char *bytes = tuples_allocate(tuples, (size_t)value->size + 1);
  if (!bytes) {
    *value = (Value){0};
    return SQLITE_NOMEM;
  }
  memcpy(bytes, value->bytes, (size_t)value->size);
  bytes[value->size] = 0;
  value->bytes = bytes;
  return SQLITE_OK;
}

int tuples_append(Tuples *tuples, const Value *values) {
  if (tuples->count == MOST_TUPLES) return SQLITE_TOOBIG;
  TRY(ARRAY_RESERVE(tuples));
  Value *tuple = tuples_allocate(tuples, (size_t)tuples->width * sizeof *tuple);
  if (!tuple) return SQLITE_NOMEM;
  for (int i = 0; i < tuples->width; i++) {
    tuple[i] = values[i];
    TRY(tuples_keep(tuples, &tuple[i]));
  }
  tuples->at[tuples->count++] = tuple;
  return SQLITE_OK;
}

static bool tuples_ignore_case(const Tuples *tuples, int position, const Value *value) {
  return value->type == SQLITE_TEXT && position < 64 && (tuples->nocase >> position & 1);
}

static uint32_t tuples_hash(const Tuples *tuples, const Value *key) {
  uint64_t hash = 0;
  for (int i = 0; i < tuples->key_width; i++) {
    const Value *value = &key[i];
    if (value_has_bytes(value)) {
      unsigned fold = tuples_ignore_case(tuples, i, value) ? 'a' - 'A' : 0;
      for (int j = 0; j < value->size; j++)
        hash = (hash ^ ((unsigned char)value->bytes[j] | fold)) * 0x100000001b3U;
    } else if (value->type == SQLITE_INTEGER || (value->type == SQLITE_FLOAT && value->real != 0)) {
      hash ^= (uint64_t)value->integer;
    }
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
  }
  return (uint32_t)(hash >> 32);
}

static bool tuples_same_key(const Tuples *tuples, const Value *a, const Value *b) {
  for (int i = 0; i < tuples->key_width; i++) {
    if (value_identical(&a[i], &b[i])) continue;
    if (!tuples_ignore_case(tuples, i, &a[i]) || b[i].type != SQLITE_TEXT) return false;
    if (a[i].size != b[i].size || sqlite3_strnicmp(a[i].bytes, b[i].bytes, a[i].size)) return false;
  }
  return true;
}

static uint32_t tuples_first_bucket(const Tuples *tuples, uint32_t hash) {
  return (uint32_t)((uint64_t)hash * (uint64_t)tuples->bucket_count >> 32);
}

static void tuples_place(Tuples *tuples, uint64_t entry) {
  uint32_t at = tuples_first_bucket(tuples, (uint32_t)(entry >> 32));
  while (tuples->buckets[at])
    at = (at + 1) & (uint32_t)(tuples->bucket_count - 1);
  tuples->buckets[at] = entry;
}

static int tuples_update_buckets(Tuples *tuples) {
  if (tuples->count > tuples->bucket_count / 2) {
    uint64_t *old = tuples->buckets;
    int old_count = tuples->bucket_count, count = 16;
    while (count / 2 < tuples->count)
      count *= 2;
    uint64_t *buckets = memory_zeroed(count, sizeof *buckets);
    if (!buckets) return SQLITE_NOMEM;
    tuples->buckets = buckets;
    tuples->bucket_count = count;
    for (int i = 0; i < old_count; i++) {
      if (old[i]) tuples_place(tuples, old[i]);
    }
    sqlite3_free(old);
  }
  while (tuples->hashed < tuples->count) {
    uint64_t hash = tuples_hash(tuples, tuples->at[tuples->hashed++]);
    tuples_place(tuples, hash << 32 | (uint32_t)tuples->hashed);
  }
  return SQLITE_OK;
}

int tuples_find(Tuples *tuples, const Value *key, int *index) {
  *index = -1;
  if (tuples->count == 0) return SQLITE_OK;
  TRY(tuples_update_buckets(tuples));
  uint32_t hash = tuples_hash(tuples, key);
  for (uint32_t at = tuples_first_bucket(tuples, hash); tuples->buckets[at];
       at = (at + 1) & (uint32_t)(tuples->bucket_count - 1)) {
    int candidate = (int)(uint32_t)tuples->buckets[at] - 1;
    if (tuples->buckets[at] >> 32 == hash && tuples_same_key(tuples, tuples->at[candidate], key)) {
      *index = candidate;
      break;
    }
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
  int order = 0;
  for (int i = first; i < first + width && order == 0; i++)
    order = compare_stored_values(&tuples->at[a][i], &tuples->at[b][i]);
  return order <= 0;
}

/* A merge sort: it is stable, and rows mostly arrive in long runs that are already in order. */
int tuples_sort(const Tuples *tuples, int first, int width, int *indexes, int count) {
  assert(first >= 0 && first + width <= tuples->width);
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
  sqlite3_free(tuples->at);
  sqlite3_free(tuples->buckets);
  arena_clear(&tuples->blocks);
  *tuples = (Tuples){tuples->key_width, tuples->width, tuples->nocase};
}
