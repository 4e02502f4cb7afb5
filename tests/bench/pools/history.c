/* What writes cost with history on, and what an undo costs in a small and in a large database. */
#include <stdio.h>

#include "bench.h"

enum { HISTORY_BATCH = 500, HISTORY_ROUNDS = 5, SMALL_NODES = 100, SIZE_FACTOR = 1000 };

/* ?1 nodes in a tree, each with up to eight children, and all with one mesh. */
static const char scene[] =
    "CREATE VIRTUAL TABLE mesh USING pool(name TEXT, copy = share);"
    "CREATE VIRTUAL TABLE bullet USING pool(x REAL, born INTEGER);"
    "CREATE VIRTUAL TABLE node USING pool(name TEXT, number INTEGER INDEXED, x REAL, mesh REF mesh,"
    " children REF node[]);"
    "CREATE TABLE numbers AS WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n"
    " LIMIT ?1) SELECT i FROM n;"
    "BEGIN; INSERT INTO mesh(name) VALUES('cube');"
    "INSERT INTO bullet(x, born) SELECT 0.5, 0 FROM numbers;"
    "INSERT INTO node(name, number, x, mesh) SELECT 'node ' || i, i, 0, (SELECT ref FROM mesh)"
    " FROM numbers;"
    "UPDATE node AS n SET children = (SELECT json_group_array(ref) FROM node"
    " WHERE number BETWEEN 8 * n.number - 6 AND 8 * n.number + 1) WHERE number <= ?1 / 8 + 1;"
    "COMMIT";

typedef struct Write {
  const char *name;
  const char *arguments; /* a query that gives ?1 for each call */
  const char *sql;
  int units; /* objects or rows in one call; 0 for one */
} Write;

#define NODES "SELECT ref FROM node ORDER BY number * 7919 % 2003"
#define BULLETS "SELECT ref FROM bullet ORDER BY ref * 7919 % 2003"
#define TWICE "VALUES(1), (2)"
#define ROOT "SELECT ref FROM node WHERE number = 1"

static const Write writes[] = {
    {"pool_set", NODES, "SELECT pool_set(?1, 'x', 1.5)"},
    {"UPDATE of one row", NODES, "UPDATE node SET x = 1.5, name = 'moved' WHERE ref = ?1"},
    {"UPDATE of many rows", TWICE, "UPDATE node SET x = ?1 WHERE number <= 500", 500},
    {"pool_add", BULLETS, "SELECT pool_add('bullet', 'x', 0.5, 'born', ?1)"},
    {"pool_add, with a ref", "SELECT mesh FROM node",
     "SELECT pool_add('node', 'name', 'new', 'mesh', ?1)"},
    {"INSERT of many rows", TWICE,
     "INSERT INTO bullet(x, born) SELECT i, ?1 FROM numbers LIMIT 500", 500},
    {"pool_remove", BULLETS, "SELECT pool_remove(?1)"},
    {"pool_remove, with refs", NODES, "SELECT pool_remove(?1)"},
    {"DELETE of many rows", TWICE,
     "DELETE FROM bullet WHERE ref IN (SELECT ref FROM bullet WHERE ?1 LIMIT 500)", 500},
    {"pool_insert", NODES, "SELECT pool_insert(?1, 'children', ?1)"},
    {"deep_copy", ROOT " UNION ALL " ROOT, "SELECT deep_copy(?1)", 2000}};

/* The cost of one unit, in a step if RECORDED. *CHECKSUM describes the objects that are left. */
static double time_write(const Write *write, sqlite3 *fixture, Storage storage, bool recorded,
                         i64 *checksum) {
  sqlite3 *db = database_open(storage, fixture);
  i64 arguments[HISTORY_BATCH] = {0};
  int count = 0;
  sqlite3_stmt *stmt = prepare(db, write->arguments);
  while (count < HISTORY_BATCH && step(stmt))
    arguments[count++] = sqlite3_column_int64(stmt, 0);
  sqlite3_finalize(stmt);
  if (recorded) run(db, "SELECT pool_step('write')", 0);
  double least = 0;
  Script script = {db, write->sql};
  for (int round = 0; round < (settings.runs ? settings.runs : HISTORY_ROUNDS); round++) {
    run(db, "BEGIN", 0);
    script_run(&script, arguments[0]); /* takes the write lock, and opens the step */
    double start = now();
    for (int i = 1; i < count; i++)
      script_run(&script, arguments[i]);
    keep_least(&least, (now() - start) / (count - 1) / (write->units ? write->units : 1));
    if (run(db, "SELECT count(*) FROM pool_history", 0) != recorded)
      die("%s: no step", write->name);
    *checksum = run(db,
                    "SELECT count(*) + total(x) + total(json_array_length(children))"
                    " + (SELECT count(*) FROM bullet) FROM node; ROLLBACK",
                    0);
  }
  script_clear(&script);
  database_close(db);
  return least;
}

static sqlite3 *build_scene(int nodes) {
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  run(db, scene, nodes);
  return db;
}

static void compare_writes(void) {
  sqlite3 *fixture = build_scene(2000);
  printf("\nWrites in a transaction, in %s a call, or a row or object of a large one:\n\n"
         "| Operation | Storage | History on | Off | Ratio |\n|---|---|--:|--:|---|\n",
         clock_unit());
  for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
    if (!is_chosen(settings.storage, storage_names[storage])) continue;
    for (const Write *write = writes; write < writes + COUNT_OF(writes); write++) {
      i64 checksums[2] = {0};
      double on = time_write(write, fixture, storage, true, &checksums[0]);
      double off = time_write(write, fixture, storage, false, &checksums[1]);
      if (checksums[0] != checksums[1]) die("%s: the results differ", write->name);
      printf("| %s | %s | %.0f | %.0f |", write->name, storage_names[storage], on, off);
      print_at_most(on / off, 2.5);
      printf("\n");
    }
  }
  database_close(fixture);
}

/* The database has NODES nodes, and earlier steps that changed each of them. */
static double time_undo(int nodes) {
  sqlite3 *db = build_scene(nodes);
  run(db,
      "BEGIN; SELECT pool_step('earlier ' || i), pool_set(ref, 'x', 1) FROM numbers"
      " CROSS JOIN node ON number = i WHERE i % 10 = 0;"
      "SELECT pool_step('edit'); UPDATE node SET x = 2, name = 'moved' WHERE number BETWEEN 20 AND "
      "29;"
      "DELETE FROM node WHERE number BETWEEN 3 AND 12;"
      "SELECT pool_insert(ref, 'children', shallow_copy(ref)) FROM node WHERE number = 2;"
      "SELECT pool_undo(), pool_redo()",
      0);
  double least = 0;
  Script undo = {db, "SELECT pool_undo() = 'edit'"};
  for (int round = 0; round <= (settings.runs ? settings.runs : 100); round++) {
    double start = now();
    if (!script_run(&undo, 0)) die("another step was undone");
    keep_least(&least, now() - start);
    if (run(db, "SELECT count(*) FROM node WHERE number BETWEEN 2 AND 12", 0) != 11) {
      die("the step was not undone");
    }
    run(db, "SELECT pool_redo()", 0);
  }
  script_clear(&undo);
  run(db, "ROLLBACK", 0);
  database_close(db);
  return least;
}

void measure_history(void) {
  compare_writes();
  double small = time_undo(SMALL_NODES), large = time_undo(SMALL_NODES * SIZE_FACTOR);
  printf("\nUndoing one step of 10 updates, 10 removals and a copy, in memory, in %s:\n\n"
         "| Among %d nodes | Among %d | Ratio |\n|--:|--:|---|\n| %.0f | %.0f |",
         clock_unit(), SMALL_NODES, SMALL_NODES * SIZE_FACTOR, small, large);
  printf(" %.2f |\n", large / small);
}
