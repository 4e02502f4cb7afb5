#include "base/suffix.h"

static const i64 highest_counter = (i64)1 << 40;

int suffix_join(const Value *stem, const Value *suffix, i64 counter, Value *joined) {
  assert(value_has_bytes(stem) && value_has_bytes(suffix));
  sqlite3_str *text = sqlite3_str_new(NULL);
  /* A debug build of SQLite 3.40 asserts if a string starts with an append of no bytes. */
  if (stem->size > 0) sqlite3_str_append(text, stem->bytes, stem->size);
  if (suffix->size > 0) sqlite3_str_append(text, suffix->bytes, suffix->size);
  if (counter > 1) sqlite3_str_appendf(text, " %lld", counter);
  return value_from_str(text, joined);
}

/* Doubling and then halving keeps a template's ten-thousandth copy to a few dozen tests. */
int suffix_find_counter(CounterTest *is_taken, void *argument, i64 *counter) {
  i64 last_taken = 0;
  bool taken;
  for (*counter = 1;; *counter += *counter < COUNTERS_TRIED_IN_TURN ? 1 : *counter) {
    TRY(is_taken(argument, *counter, &taken));
    if (!taken) break;
    if (*counter >= highest_counter) return SQLITE_OK;
    last_taken = *counter;
  }
  while (*counter - last_taken > 1) {
    i64 middle = (last_taken + *counter) / 2;
    TRY(is_taken(argument, middle, &taken));
    *(taken ? &last_taken : counter) = middle;
  }
  return SQLITE_OK;
}
