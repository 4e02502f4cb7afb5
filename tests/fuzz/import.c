/* The input is a document or options for graph_import, after one byte that says which. */
#include "fuzz.h"

static const char *const uses[] = {
    "SELECT graph_import($input)",
    "SELECT graph_import($input, json_object('map', json_object($cube || '', $cube)))",
    "SELECT graph_import(graph_export($dragon), $input)",
    "SELECT graph_import(graph_export($dragon, $input), '{\"match\": {\"npc\": \"name\"}}')"};

void fuzz_one(sqlite3 *db, const char *input) {
  const char *use = uses[(unsigned char)input[0] % (sizeof uses / sizeof *uses)];
  if (fuzz_try(db, use, input + 1)) fuzz_require_sound(db);
}
