/* The pages that pools take, beside plain tables of the same data and under steady churn. */
#include <stdio.h>

#include "bench.h"

enum { CHURN_ROUNDS = 20 };

static i64 pages_in_use(sqlite3 *db) {
  return run(db, "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count",
             0);
}

static void print_size_row(const Shape *shape, int size) {
  sqlite3 *db = shape_build(shape, size);
  i64 both = pages_in_use(db);
  shape_run(shape, "drop tables", db, 0);
  i64 pools = pages_in_use(db);
  printf("| %s | %d | %lld | %lld |", shape->name, size, pools, both - pools);
  print_at_most((double)pools / (double)(both - pools), 1.5);
  printf("\n");
  database_close(db);
}

/* A round removes about a quarter of the objects, and adds as many. */
static void churn(sqlite3 *db, int round, int size) {
  run(db, "BEGIN; DELETE FROM item WHERE (value * 2654435761 + ?1 * 40503) % 1009 < 252", round);
  run(db,
      "WITH RECURSIVE up(n) AS (SELECT count(*) + 1 FROM item UNION ALL"
      " SELECT n + 1 FROM up WHERE n < ?1)"
      "INSERT INTO item(name, value) SELECT 'an item', 1000000 + abs(random() % 1000000) FROM up;"
      "COMMIT",
      size);
  if (run(db, "SELECT count(*) FROM item", 0) != size) die("churn changed the pool's size");
}

static void print_churn(int size) {
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  run(db, "CREATE VIRTUAL TABLE item USING pool(name TEXT, value INTEGER)", 0);
  i64 pages[CHURN_ROUNDS + 1];
  for (int round = 0; round <= CHURN_ROUNDS; round++) {
    churn(db, round, size);
    pages[round] = run(db, "PRAGMA page_count", 0);
  }
  i64 halfway = pages[CHURN_ROUNDS / 2], last = pages[CHURN_ROUNDS];
  printf("\nPages in a file of %d objects, a quarter of which are replaced in each round:\n\n"
         "| At first | After %d rounds | After %d | The last two, as a ratio |\n|--:|--:|--:|---|\n"
         "| %lld | %lld | %lld |",
         size, CHURN_ROUNDS / 2, CHURN_ROUNDS, pages[0], halfway, last);
  print_at_most((double)last / (double)halfway, 1.02);
  printf("\n");
  database_close(db);
}

void measure_file_size(void) {
  printf("\nFile size, in pages:\n\n| Shape | Size | Pools | Plain tables | Ratio |\n"
         "|---|--:|--:|--:|---|\n");
  for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
    if (!is_chosen(settings.shape, shape->name)) continue;
    print_size_row(shape, settings.sizes[0]);
    if (shape == shapes && settings.size_count > 1) print_size_row(shape, largest_size());
  }
  print_churn(settings.sizes[0]);
}
