/* Changes to one item of a list or an array, in a short one and in a long one. */
#include <stdio.h>

#include "bench.h"

enum { SHORT = 100, LONG = 10000, ROUNDS = 5 };

/* The holder is the first object of the first pool, so its ref is 525312. */
#define NUMBERS "WITH RECURSIVE up(n) AS (VALUES(1) UNION ALL SELECT n + 1 FROM up WHERE n < ?1)"
#define LIST                                                                                       \
  "CREATE VIRTUAL TABLE p USING pool(items REF p[]); SELECT pool_add('p');" NUMBERS                \
  " SELECT pool_set(525312, 'items', json_group_array(pool_add('p'))) FROM up"
#define ARRAY(arrays)                                                                              \
  "CREATE VIRTUAL TABLE p USING dynamic_pool(arrays = " arrays "); SELECT pool_add('p');" NUMBERS  \
  " SELECT assign_keyed(525312, 'items', json_group_array(n)) FROM up"

#define TAKE(index) "pool_take(525312, 'items', lookup_keyed(525312, 'items', " index "))"
#define AT_START "SELECT pool_insert(525312, 'items', " TAKE("0") ", 0)"
#define AT_END "SELECT pool_insert(525312, 'items', " TAKE("-1") ")"
#define INSERT_AT(index) "SELECT pool_insert(525312, 'items', pool_add('p'), " index ")"

typedef struct ListChange {
  const char *name;
  const char *setup; /* gets the length as ?1 */
  const char *sql;   /* gets the length, plus the calls so far, as ?1 */
  int calls;
  double target; /* for the long one's cost against the short one's, or 0 */
} ListChange;

static const ListChange changes[] = {
    {"list: take and add at the start", LIST, AT_START, 100, 1.5},
    {"list: take and add at the end", LIST, AT_END, 100, 1.5},
    {"list: insert at scattered indexes", LIST, INSERT_AT("?1 * ?1 * 7919 % 10007 % ?1"), 100},
    {"list: insert in the very middle", LIST, INSERT_AT("?1 / 2"), 100},
    {"deque: take and add at the start", ARRAY("deque"), AT_START, 100, 1.5},
    {"deque: take and add at the end", ARRAY("deque"), AT_END, 100, 1.5},
    {"deque: insert in the very middle", ARRAY("deque"), INSERT_AT("?1 / 2"), 2},
    {"vector: take and add at the start", ARRAY("vector"), AT_START, 2, 1.5},
    {"vector: take and add at the end", ARRAY("vector"), AT_END, 100, 1.5}};

/* The cost of one call. *ROWS is how many rows it writes. */
static double time_change(const ListChange *change, int length, double *rows) {
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  run(db, change->setup, length);
  Script script = {db, change->sql};
  double least = 0;
  for (int round = 0; round < (settings.runs ? settings.runs : ROUNDS); round++) {
    run(db, "BEGIN", 0);
    script_run(&script, length); /* prepares the statements */
    i64 written = sqlite3_total_changes64(db);
    double start = now();
    for (int i = 1; i <= change->calls; i++)
      script_run(&script, length + i);
    keep_least(&least, (now() - start) / change->calls);
    *rows = (double)(sqlite3_total_changes64(db) - written) / change->calls;
    if (*rows == 0) die("%s did nothing", change->name);
    if (round == 0 && !run(db, "SELECT copyext_check() = 'ok'", 0)) die("%s: damage", change->name);
    run(db, "ROLLBACK", 0);
  }
  script_clear(&script);
  database_close(db);
  return least;
}

void measure_lists(void) {
  printf("\nOne item of a list or a dynamic array, in %s, by length:\n\n"
         "| Change | %d | %d | Ratio | Rows written at %d |\n|---|--:|--:|---|--:|\n",
         clock_unit(), SHORT, LONG, LONG);
  for (const ListChange *change = changes; change < changes + COUNT_OF(changes); change++) {
    double rows = 0, short_cost = time_change(change, SHORT, &rows);
    double long_cost = time_change(change, LONG, &rows);
    printf("| %s | %.0f | %.0f |", change->name, short_cost, long_cost);
    print_at_most(long_cost / short_cost, change->target);
    printf(" %.1f |\n", rows);
  }
}
