/* Spawning and refreshing instances of the scene, beside plain copies of it. */
#include <stdio.h>

#include "bench.h"

enum { SCENE_NODES = 26, SPAWNED = 1000 };

typedef struct InstanceCosts {
  double plain, linked, refresh;
} InstanceCosts;

/*
** The cost of TIMES runs of SQL in one transaction, with its commit. *RESULT is that of the last.
*/
static double time_calls(sqlite3 *db, const char *sql, i64 argument, int times, i64 *result) {
  Script script = {db, sql};
  run(db, "SELECT pool_alive(NULL)", 0); /* reads the catalog */
  double start = now();
  run(db, "BEGIN", 0);
  for (int i = 0; i < times; i++)
    *result = script_run(&script, argument);
  run(db, "COMMIT", 0);
  double cost = now() - start;
  script_clear(&script);
  return cost;
}

static void time_instances(sqlite3 *fixture, i64 root, Storage storage, InstanceCosts *least) {
  i64 last, changed;
  sqlite3 *db = database_open(storage, fixture);
  keep_least(&least->plain, time_calls(db, "SELECT deep_copy(?1)", root, SPAWNED, &last));
  database_close(db);

  db = database_open(storage, fixture);
  keep_least(&least->linked,
             time_calls(db, "SELECT deep_copy(?1, '{\"link\": true}')", root, SPAWNED, &last));
  run(db,
      "UPDATE node SET x = -1 WHERE ref = (SELECT max(ref) FROM graph_walk(?1) WHERE pool = "
      "'node')",
      root);
  keep_least(&least->refresh, time_calls(db, "SELECT instance_refresh(?1)", root, 1, &changed));
  if (changed != SPAWNED || run(db, "SELECT count(*) FROM node WHERE x = -1", 0) != SPAWNED + 1)
    die("the refresh changed %lld objects", changed);
  database_close(db);
}

void measure_instances(void) {
  const Shape *scene = &shapes[SHAPE_COUNT - 1];
  sqlite3 *fixture = shape_build(scene, settings.sizes[0]);
  i64 root = shape_run(scene, "pool root", fixture, 0);
  printf("\n%d instances of a scene of %d nodes, in %s an instance:\n\n"
         "| Storage | Plain copy | Linked copy | Refresh of one field | Linked / plain |"
         " Refresh / linked |\n|---|--:|--:|--:|---|---|\n",
         SPAWNED, SCENE_NODES, clock_unit());
  for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
    if (!is_chosen(settings.storage, storage_names[storage])) continue;
    InstanceCosts least = {0};
    for (int i = 0; i < (settings.runs ? settings.runs : 5); i++)
      time_instances(fixture, root, storage, &least);
    printf("| %s | %.0f | %.0f | %.0f |", storage_names[storage], least.plain / SPAWNED,
           least.linked / SPAWNED, least.refresh / SPAWNED);
    print_at_most(least.linked / least.plain, 1.6);
    print_at_most(least.refresh / least.linked, 0.5);
    printf("\n");
  }
  database_close(fixture);
}
