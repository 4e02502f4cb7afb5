/* Whether the size of the database tells on a small copy. */
#include <stdio.h>

#include "bench.h"

enum { SMALL_DATABASE = 1000, COPIES_A_ROUND = 20, ROUNDS = 300 };

static const char add_ten_objects[] =
    "WITH RECURSIVE made(n, ref) AS (VALUES(0, NULL) UNION ALL"
    " SELECT n + 1, pool_add('node', 'name', 'small', 'value', n, 'first', ref) FROM made"
    " WHERE n < 10) SELECT ref FROM made WHERE n = 10";

/* Each round is rolled back, so that the small database stays small. */
static double time_round(Script *copy, i64 root) {
  run(copy->db, "BEGIN", 0);
  double start = now();
  for (int i = 0; i < COPIES_A_ROUND; i++)
    script_run(copy, root);
  double time = now() - start;
  if (run(copy->db, "SELECT count(*) FROM copy_map", 0) != 10) die("a small copy is not of 10");
  run(copy->db, "ROLLBACK", 0);
  return time / COPIES_A_ROUND;
}

void measure_small_copy(void) {
  printf("\nA copy of 10 objects, in %s:\n\n| Storage | Among %d | Among %d | Ratio |\n"
         "|---|--:|--:|---|\n",
         clock_unit(), SMALL_DATABASE, largest_size());
  sqlite3 *fixtures[] = {shape_build(shapes, SMALL_DATABASE), shape_build(shapes, largest_size())};
  for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
    if (!is_chosen(settings.storage, storage_names[storage])) continue;
    Script copies[2];
    i64 roots[2];
    double times[2] = {0};
    for (int i = 0; i < 2; i++) {
      copies[i] = (Script){database_open(storage, fixtures[i]), "SELECT deep_copy(?1)"};
      roots[i] = run(copies[i].db, add_ten_objects, 0);
    }
    for (int i = 0; i < 2 * ROUNDS; i++)
      keep_least(&times[i % 2], time_round(&copies[i % 2], roots[i % 2]));
    printf("| %s | %.0f | %.0f |", storage_names[storage], times[0], times[1]);
    print_at_most(times[1] / times[0], 1.5);
    printf("\n");
    for (int i = 0; i < 2; i++) {
      script_clear(&copies[i]);
      database_close(copies[i].db);
    }
  }
  for (int i = 0; i < 2; i++)
    database_close(fixtures[i]);
}
