/* The input is the roots of a row function, after one byte that picks the function. */
#include "fuzz.h"

#define OPTIONS "'{\"follow\": \"*\", \"seeded\": \"lane\", \"columns\": {\"*.name\": \"random\"}}'"

static const char *const uses[] = {
    "SELECT deep_copy_rows($input, " OPTIONS ")",
    "SELECT deep_copy_rows($input, '{\"follow\": \"*\", \"into\": \"other\"}')",
    "SELECT deep_remove_rows($input, " OPTIONS ")",
    "SELECT * FROM row_walk($input, " OPTIONS ")",
    "SELECT row_dot($input)",
    "SELECT * FROM row_advice($input)",
    "SELECT deep_copy_rows($input, row_suggest($input))",
    "SELECT deep_copy_row('label', $input, " OPTIONS ")"};

void fuzz_one(sqlite3 *db, const char *input) {
  if (!fuzz_try(db, FUZZ_PICK(uses, input[0]), input + 1)) return;
  fuzz_require_no_rows(db, "PRAGMA main.foreign_key_check", NULL);
  fuzz_require_no_rows(db, "PRAGMA other.foreign_key_check", NULL);
  fuzz_require_sound(db);
}
