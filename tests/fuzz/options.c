/* The input is JSON that a user wrote, after one byte that picks what it is given to. */
#include "fuzz.h"

static const char *const uses[] = {"SELECT deep_copy($root, $input)",
                                   "SELECT deep_copy($config, $input)",
                                   "SELECT * FROM copy_plan($dragon, $input)",
                                   "SELECT deep_copy($input)",
                                   "SELECT pool_add('node', $input)",
                                   "SELECT pool_set($root, 'children', $input)",
                                   "SELECT assign_keyed($config, 'deep', json($input))",
                                   "SELECT deep_copy($head, $input)",
                                   "SELECT pool_set($root, $input)",
                                   "SELECT pool_set($config, $input)",
                                   "SELECT shallow_copy($arm, $input)",
                                   "SELECT pool_move($elf, 'bag', $input)"};

void fuzz_one(sqlite3 *db, const char *input) {
  if (fuzz_try(db, FUZZ_PICK(uses, input[0]), input + 1)) fuzz_require_sound(db);
}
