/*
** The input is a document or options for graph_import, after one byte that says which. Any
** instances that it brings in are then refreshed, reverted and applied.
*/
#include "fuzz.h"

static const char *const uses[] = {
    "SELECT graph_import($input)",
    "SELECT graph_import($input, json_object('map', json_object($cube || '', $cube)))",
    "SELECT graph_import(graph_export($dragon), $input)",
    "SELECT graph_import(graph_export($dragon, $input), '{\"match\": {\"npc\": \"name\"}}')",
    "SELECT graph_import($input, '{\"match\": {\"node\": \"name\", \"mesh\": \"name\"}}')",
    "SELECT graph_import($input, '{\"same_database\": true}')"};

static const char *const instance_uses[] = {
    "SELECT instance_links.* FROM copyext_links AS link, instance_links(link.instance)",
    "SELECT instance_refresh((SELECT max(origin) FROM copyext_links WHERE ref = instance))",
    "SELECT instance_revert((SELECT max(ref) FROM copyext_links))",
    "SELECT instance_apply((SELECT max(instance) FROM copyext_links))"};

void fuzz_one(sqlite3 *db, const char *input) {
  if (!fuzz_try(db, FUZZ_PICK(uses, input[0]), input + 1)) return;
  for (unsigned i = 0; i < sizeof instance_uses / sizeof *instance_uses; i++)
    fuzz_try(db, instance_uses[i], "");
  fuzz_require_sound(db);
}
