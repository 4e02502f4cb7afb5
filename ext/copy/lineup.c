#include "copy/lineup.h"

#include "base/memory.h"

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

int lineup_add(Lineup *lineup, int index) {
  TRY(ARRAY_RESERVE(lineup));
  lineup->at[lineup->count++] = index;
  return SQLITE_OK;
}

static int slot_digit(const RefMap *map, int index, int shift) {
  return (int)(ref_slot(map->at[index].ref) >> shift & (DIGIT_VALUES - 1));
}

/* One pass of a radix sort, which keeps the order among equal digits. */
static void sort_by_digit(const Lineup *from, int *to, const RefMap *map, int shift) {
  int starts[DIGIT_VALUES + 1] = {0};
  for (int i = 0; i < from->count; i++)
    starts[slot_digit(map, from->at[i], shift) + 1]++;
  for (int digit = 1; digit < DIGIT_VALUES; digit++)
    starts[digit] += starts[digit - 1];
  for (int i = 0; i < from->count; i++)
    to[starts[slot_digit(map, from->at[i], shift)]++] = from->at[i];
}

int lineup_sort(Lineup *lineup, const RefMap *map) {
  bool is_sorted = true;
  i64 varying = 0; /* the bits in which any two slots differ */
  for (int i = 1; i < lineup->count; i++) {
    Ref previous = map->at[lineup->at[i - 1]].ref, ref = map->at[lineup->at[i]].ref;
    is_sorted &= previous < ref;
    varying |= ref_slot(previous ^ ref);
  }
  if (is_sorted) return SQLITE_OK;
  int *spare = memory_zeroed(lineup->count, sizeof *spare);
  if (!spare) return SQLITE_NOMEM;
  for (int shift = 0; varying >> shift > 0; shift += DIGIT_BITS) {
    int *sorted = spare;
    sort_by_digit(lineup, sorted, map, shift);
    spare = lineup->at;
    *lineup = (Lineup){sorted, lineup->count, lineup->count};
  }
  sqlite3_free(spare);
  return SQLITE_OK;
}

void lineup_clear(Lineup *lineup) {
  sqlite3_free(lineup->at);
  *lineup = (Lineup){0};
}
