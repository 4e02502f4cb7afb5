/* The input is a document or options for graph_diff, after one byte that says which. */
#include "fuzz.h"

static const char *const comparisons[] = {
    "SELECT * FROM graph_diff($input, $root, '{\"same_database\": true}')",
    "SELECT * FROM graph_diff($config, $input)",
    "SELECT * FROM graph_diff(graph_export($dragon), $input, '{\"same_database\": true}')",
    "SELECT * FROM graph_diff($input, json_array($stage, $tank), '{\"outside\": \"actor.aim\"}')",
    "SELECT * FROM graph_diff(graph_export($elf), $dragon, $input)"};

void fuzz_one(sqlite3 *db, const char *input) {
  fuzz_try(db, FUZZ_PICK(comparisons, input[0]), input + 1);
  if (fuzz_run(db, "SELECT * FROM graph_diff($input, $input)", input + 1) != SQLITE_OK) return;
  fuzz_require_no_rows(db, "SELECT * FROM graph_diff($input, $input)", input + 1);
}
