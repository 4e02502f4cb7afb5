/* The input is the options of a row copy, after one byte that picks the row. */
#include "fuzz.h"

static const char *const uses[] = {"SELECT deep_copy_row('project', 1, $input)",
                                   "SELECT deep_copy_row('card', 2, $input)",
                                   "SELECT deep_copy_row('label', '[1, \"red\"]', $input)",
                                   "SELECT * FROM copy_row_plan('project', 1, $input)"};

void fuzz_one(sqlite3 *db, const char *input) {
  const char *use = uses[(unsigned char)input[0] % (sizeof uses / sizeof *uses)];
  if (fuzz_try(db, use, input + 1)) fuzz_require_sound(db);
}
