#include "base/slot_order.h"

#include "base/memory.h"

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS, FEW_TO_SORT = 32 };

static i64 sort_key(const RefMap *map, int index) {
  Ref ref = ref_map_ref(map, index);
  return (i64)ref_family(ref) << 32 | (uint32_t)ref_slot(ref);
}

static void sort_by_insertion(SlotOrder *order, const RefMap *map) {
  i64 keys[FEW_TO_SORT]; /* in the order of `at` */
  int *at = order->at;
  assert(order->count <= FEW_TO_SORT);
  for (int i = 0; i < order->count; i++) {
    int index = at[i], j = i;
    i64 key = sort_key(map, index);
    for (; j > 0 && keys[j - 1] > key; j--) {
      keys[j] = keys[j - 1];
      at[j] = at[j - 1];
    }
    keys[j] = key;
    at[j] = index;
  }
}

static int key_digit(const RefMap *map, int index, int shift) {
  return (int)(sort_key(map, index) >> shift & (DIGIT_VALUES - 1));
}

/* One pass of a radix sort, which keeps the order among equal digits. */
static void sort_by_digit(const SlotOrder *from, int *to, const RefMap *map, int shift) {
  int starts[DIGIT_VALUES + 1] = {0};
  for (int i = 0; i < from->count; i++)
    starts[key_digit(map, from->at[i], shift) + 1]++;
  for (int digit = 1; digit < DIGIT_VALUES; digit++)
    starts[digit] += starts[digit - 1];
  for (int i = 0; i < from->count; i++)
    to[starts[key_digit(map, from->at[i], shift)]++] = from->at[i];
}

int slot_order_sort(SlotOrder *order, const RefMap *map) {
  if (order->count <= FEW_TO_SORT) {
    sort_by_insertion(order, map);
    return SQLITE_OK;
  }
  bool is_sorted = true;
  i64 varying = 0; /* the bits in which any two keys differ */
  for (int i = 1; i < order->count; i++) {
    i64 previous = sort_key(map, order->at[i - 1]), key = sort_key(map, order->at[i]);
    is_sorted &= previous <= key;
    varying |= previous ^ key;
  }
  if (is_sorted) return SQLITE_OK;
  int *spare = memory_zeroed(order->count, sizeof *spare);
  if (!spare) return SQLITE_NOMEM;
  for (int shift = 0; varying >> shift > 0; shift += DIGIT_BITS) {
    if ((varying >> shift & (DIGIT_VALUES - 1)) == 0) continue;
    int *sorted = spare;
    sort_by_digit(order, sorted, map, shift);
    spare = order->at;
    *order = (SlotOrder){sorted, order->count, order->count};
  }
  sqlite3_free(spare);
  return SQLITE_OK;
}

int slot_order_run_end(const SlotOrder *order, const RefMap *map, int start) {
  assert(start >= 0 && start < order->count);
  int end = start + 1;
  while (end < order->count &&
         ref_follows(slot_order_ref(order, map, end - 1), slot_order_ref(order, map, end)))
    end++;
  return end;
}
