/* The input is the options of a row function, after one byte that picks the call. */
#include "fuzz.h"

static const char *const uses[] = {"SELECT deep_copy_row('project', 1, $input)",
                                   "SELECT deep_copy_row('card', 2, $input)",
                                   "SELECT deep_copy_row('label', '[1, \"red\"]', $input)",
                                   "SELECT * FROM copy_row_plan('project', 1, $input)",
                                   "SELECT deep_copy_rows('{\"main.project\": 1}', $input)",
                                   "SELECT deep_copy_rows('{\"main.card\": true}', $input)",
                                   "SELECT deep_copy_rows('{\"main.*\": true}', $input)",
                                   "SELECT deep_remove_rows('{\"project\": 1}', $input)",
                                   "SELECT * FROM row_walk('{\"board\": [1, 3]}', $input)",
                                   "SELECT row_dot('{\"project\": 1}', $input)",
                                   "SELECT * FROM row_advice('{\"board\": 1}', $input)",
                                   "SELECT row_suggest('{\"project\": 1}', $input)"};

void fuzz_one(sqlite3 *db, const char *input) {
  const char *use = FUZZ_PICK(uses, input[0]);
  if (!fuzz_try(db, use, input + 1)) return;
  fuzz_try(db, use, input + 1); /* which meets the first call's rows, and its schema in `other` */
  fuzz_require_sound(db);
}
