/*
** The benchmark's workloads, for callgrind to count.
** Usage: bench-workloads EXTENSION SOURCES SCRATCH
**
** Each workload makes one callgrind dump, and prints one line: its name, the units of work that it
** did, and a checksum of its results. compare.tcl reads both.
*/
#include <stdio.h>
#include <valgrind/callgrind.h>

#include "../pools/bench.h"

Settings settings;

enum { SIZE = 5000, MOST_CALLS = 500 };

typedef struct Workload {
  const char *name;
  const char *setup;     /* not counted; gets SIZE as ?1 */
  const char *arguments; /* a query that gives ?1 for each call, up to MOST_CALLS */
  const char *call;
  int units_a_call; /* objects or rows; 0 for one */
  bool autocommit;
} Workload;

#define SCATTERED "SELECT ref FROM node ORDER BY value * 7919 % 5003"
#define LEAVES "SELECT ref FROM node WHERE first IS NULL ORDER BY value * 7919 % 5003"
#define ADD_NEW "SELECT pool_add('node', 'name', 'new node') FROM node LIMIT 500;"
#define NEW "SELECT ref FROM node WHERE value IS NULL"
#define ADD "SELECT pool_add('node', 'name', 'new node', 'value', ?1)"
#define ONCE "VALUES(1)"

static const Workload on_a_tree[] = {
    {"copy of 10 objects",
     "WITH RECURSIVE made(n, ref) AS (VALUES(0, NULL) UNION ALL SELECT n + 1,"
     " pool_add('node', 'name', 'small', 'first', ref) FROM made WHERE n < 10) SELECT * FROM made",
     "SELECT (SELECT max(ref) FROM node) FROM node LIMIT 50", "SELECT deep_copy(?1)"},
    {"copy of a small subtree", "", "SELECT ref FROM node WHERE value > 312 LIMIT 50",
     "SELECT deep_copy(?1)"},
    {"pool_get, in autocommit", "", SCATTERED, "SELECT pool_get(?1, 'value')", .autocommit = true},
    {"pool_get", "", SCATTERED, "SELECT pool_get(?1, 'value')"},
    {"pool_set", "", SCATTERED, "SELECT pool_set(?1, 'value', 1)"},
    {"pool_add, in autocommit", "", SCATTERED, ADD, .autocommit = true},
    {"pool_add", "", SCATTERED, ADD},
    {"pool_add, into a free slot", ADD_NEW "DELETE FROM node WHERE value IS NULL", SCATTERED, ADD},
    {"pool_remove", ADD_NEW, NEW, "SELECT pool_remove(?1)"},
    {"pool_remove, of a held object", "", LEAVES, "SELECT pool_remove(?1)"},
    {"scan, fetching rows", "", ONCE, "SELECT value, name FROM node", SIZE},
    {"scan, summing", "", ONCE, "SELECT sum(value + length(name)) FROM node", SIZE},
    {"first row of a scan", "", SCATTERED, "SELECT value, name FROM node LIMIT 1"},
    {"INSERT of one row", "", SCATTERED, "INSERT INTO node(name, value) VALUES('new node', ?1)"},
    {"UPDATE of one row", "", SCATTERED, "UPDATE node SET value = 1 WHERE ref = ?1"},
    {"DELETE of one row", ADD_NEW, NEW, "DELETE FROM node WHERE ref = ?1"},
    {"INSERT of many rows", "", ONCE,
     "INSERT INTO node(name, value) SELECT name, value FROM plain LIMIT 1000", 1000},
    {"UPDATE of many rows", "", ONCE, "UPDATE node SET name = 'other' WHERE value <= 1000", 1000},
    {"DELETE of many rows", "", ONCE, "DELETE FROM node WHERE value > 4000", 1000},
    {0}};

/* The container is the pool's first value, so its ref is 525312. */
#define NEW_VAR "CREATE VIRTUAL TABLE var USING dynamic_pool;"
#define FULL_VAR(json) NEW_VAR "SELECT pool_add('var', " json ") FROM plain"
#define ARRAY "json_group_array(id)"
#define HASH "json_group_object('key' || id, id)"
#define IN_ORDER "SELECT id FROM plain"
#define ANY_KEY "SELECT id FROM plain ORDER BY id * 7919 % 5003"

static const Workload on_values[] = {
    {"array, built by key", NEW_VAR "SELECT pool_add('var')", IN_ORDER,
     "SELECT assign_keyed(525312, ?1 - 1, ?1)"},
    {"array, built from JSON", NEW_VAR, ONCE, "SELECT pool_add('var', " ARRAY ") FROM plain", SIZE},
    {"array, read by key", FULL_VAR(ARRAY), ANY_KEY, "SELECT pool_get(525312, ?1 - 1)"},
    {"array, written by key", FULL_VAR(ARRAY), ANY_KEY, "SELECT assign_keyed(525312, ?1 - 1, 0)"},
    {"hash, built by key", NEW_VAR "SELECT pool_add('var')", IN_ORDER,
     "SELECT assign_keyed(525312, 'key' || ?1, ?1)"},
    {"hash, built from JSON", NEW_VAR, ONCE, "SELECT pool_add('var', " HASH ") FROM plain", SIZE},
    {"hash, read by key", FULL_VAR(HASH), ANY_KEY, "SELECT pool_get(525312, 'key' || ?1)"},
    {"hash, written by key", FULL_VAR(HASH), ANY_KEY,
     "SELECT assign_keyed(525312, 'key' || ?1, 0)"},
    {0}};

#define INDEXES                                                                                    \
  "CREATE INDEX a ON label(project_id); CREATE INDEX b ON board(project_id);"                      \
  "CREATE INDEX c ON card(board_id); CREATE INDEX d ON card(label_id);"                            \
  "CREATE INDEX e ON card(after_id);"
#define ENFORCED "PRAGMA foreign_keys = ON;"
#define COPY_PROJECT "SELECT deep_copy_row('project', ?1)"

static const Workload on_cards[] = {
    {"row copy", "", ONCE, COPY_PROJECT, SIZE},
    {"row copy, indexed", INDEXES, ONCE, COPY_PROJECT, SIZE},
    {"row copy, foreign keys on", ENFORCED, ONCE, COPY_PROJECT, SIZE},
    {"row copy, indexed, foreign keys on", INDEXES ENFORCED, ONCE, COPY_PROJECT, SIZE},
    {"row copy along a chain", "UPDATE card SET after_id = id % ?1 + 1 WHERE id <= ?1;" ENFORCED,
     ONCE, "SELECT deep_copy_row('card', ?1, '{\"follow\": [\"card.after_id\"]}')", SIZE},
    {"row copy of one card", INDEXES, "SELECT id FROM card LIMIT 50",
     "SELECT deep_copy_row('card', ?1, '{\"skip\": \"*\"}')"},
    {0}};

static int read_arguments(sqlite3 *db, const char *query, i64 *arguments) {
  sqlite3_stmt *stmt = prepare(db, query);
  int count = 0;
  while (count < MOST_CALLS && step(stmt))
    arguments[count++] = sqlite3_column_int64(stmt, 0);
  sqlite3_finalize(stmt);
  return count;
}

static void count(const Workload *workload, sqlite3 *fixture, Storage storage) {
  sqlite3 *db = database_open(storage, fixture);
  run(db, workload->setup, SIZE);
  i64 arguments[MOST_CALLS], checksum = 0;
  int calls = read_arguments(db, workload->arguments, arguments);
  Script call = {db, workload->call};
  bool is_dml = sqlite3_strglob("SELECT *", workload->call) != 0;

  CALLGRIND_START_INSTRUMENTATION;
  CALLGRIND_ZERO_STATS;
  if (!workload->autocommit) run(db, "BEGIN", 0);
  for (int i = 0; i < calls; i++) {
    i64 result = script_run(&call, arguments[i]);
    checksum += is_dml ? sqlite3_changes(db) : result;
  }
  if (!workload->autocommit) run(db, "COMMIT", 0);
  CALLGRIND_DUMP_STATS;
  CALLGRIND_STOP_INSTRUMENTATION;

  if (checksum == 0) die("%s did nothing", workload->name);
  int units = calls * (workload->units_a_call ? workload->units_a_call : 1);
  printf("%s%s\t%d\t%lld\n", workload->name, storage == IN_WAL_FILE ? ", in a WAL file" : "", units,
         checksum);
  script_clear(&call);
  database_close(db);
}

static void count_each(const Workload *workloads, sqlite3 *fixture) {
  for (const Workload *workload = workloads; workload->name; workload++)
    count(workload, fixture, IN_MEMORY);
  database_close(fixture);
}

/* A shape that is copied many times is small, and its unit is one copy. */
static void count_copy(const Shape *shape) {
  sqlite3 *fixture = shape_build(shape, SIZE);
  char name[64], roots[160];
  snprintf(name, sizeof name, "deep_copy: %s", shape->name);
  snprintf(roots, sizeof roots,
           "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT %d)"
           " SELECT %lld FROM n",
           shape->copies > 1 ? 50 : 1, shape_run(shape, "pool root", fixture, 0));
  Workload workload = {name, "SELECT pool_alive(NULL)", roots, "SELECT deep_copy(?1)",
                       shape->copies > 1 ? 1 : SIZE};
  count(&workload, fixture, IN_MEMORY);
  if (shape == shapes) count(&workload, fixture, IN_WAL_FILE);
  database_close(fixture);
}

int main(int argc, char **argv) {
  if (argc != 4) die("usage: bench-workloads EXTENSION SOURCES SCRATCH");
  settings = (Settings){.extension = argv[1], .sources = argv[2], .scratch = argv[3]};
  for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++)
    count_copy(shape);
  count_each(on_a_tree, shape_build(shapes, SIZE));

  sqlite3 *numbers = database_open(IN_MEMORY, NULL);
  run(numbers,
      "CREATE TABLE plain AS WITH RECURSIVE n(id) AS (VALUES(1) UNION ALL SELECT id + 1 FROM n"
      " LIMIT ?1) SELECT id FROM n",
      SIZE);
  count_each(on_values, numbers);

  sqlite3 *cards = database_open(IN_MEMORY, NULL);
  shape_run(&(Shape){"cards"}, "tables", cards, SIZE);
  count_each(on_cards, cards);
  return 0;
}
