/*
** graph_import and graph_diff beside deep_copy.
** Usage: bench-graphs EXTENSION SOURCES SCRATCH SIZE
**
** It measures processor time and memory or, when callgrind runs it, instructions. Callgrind must
** write its dumps to SCRATCH/graphs.callgrind.
*/
#include <stdio.h>
#include <stdlib.h>

#include "../pools/bench.h"

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#define CALLGRIND_TOGGLE_COLLECT
#define CALLGRIND_DUMP_STATS
#endif

Settings settings = {.cpu = true};

typedef struct Graph {
  const char *name;
  const Shape *shape; /* or NULL, and then: */
  const char *build;  /* makes a graph of ?1 objects, and selects its root */
  const char *edit;   /* changes the graph of root ?1, and selects how many rows a diff then has */
} Graph;

#define COUNTING "WITH RECURSIVE up(n) AS (VALUES(2) UNION ALL SELECT n + 1 FROM up WHERE n < ?1)"

static const Graph graphs[] = {
    {"tree", &shapes[0], NULL, "UPDATE node SET value = 0 WHERE value % 10 = 0; SELECT changes()"},
    {"lists", &shapes[2]},
    {"graph", &shapes[3]},
    {"chain of small objects", NULL,
     "CREATE VIRTUAL TABLE link USING pool(n INTEGER, next REF link); BEGIN;"
     "WITH RECURSIVE made(n, ref) AS (VALUES(0, NULL) UNION ALL SELECT n + 1,"
     " pool_add('link', 'n', n, 'next', ref) FROM made WHERE n < ?1) SELECT max(ref) FROM made;"
     "COMMIT",
     "UPDATE link SET n = -1 WHERE n % 10 = 0; SELECT changes()"},
    {"dynamic array", NULL,
     "CREATE VIRTUAL TABLE var USING dynamic_pool;" COUNTING
     "SELECT pool_add('var', json(json_group_array(n))) FROM up",
     "WITH e AS MATERIALIZED (SELECT key, ref FROM pool_each(?1) WHERE key % 10 = 0)"
     " SELECT count(bind_keyed(?1, key, lookup_keyed(?1, key + 1)) AND bind_keyed(?1, key + 1, "
     "ref)) FROM e"}};

/* A graph in memory, and its document. */
typedef struct Sample {
  sqlite3 *db;
  i64 root;
  char *document;
  int bytes;
} Sample;

static Sample sample_build(const Graph *graph, int size) {
  Sample sample = {graph->shape ? shape_build(graph->shape, size) : database_open(IN_MEMORY, NULL)};
  sample.root = graph->shape ? shape_run(graph->shape, "pool root", sample.db, 0)
                             : run(sample.db, graph->build, size);
  sqlite3_stmt *export = prepare(sample.db, "SELECT graph_export(?1)");
  sqlite3_bind_int64(export, 1, sample.root);
  step(export);
  sample.document = sqlite3_mprintf("%s", sqlite3_column_text(export, 0));
  sample.bytes = sqlite3_column_bytes(export, 0);
  sqlite3_finalize(export);
  return sample;
}

static void sample_clear(Sample *sample) {
  database_close(sample->db);
  sqlite3_free(sample->document);
}

static double last_instruction_count(void) {
  static int dumps;
  char path[4096], line[256];
  double total = 0;
  snprintf(path, sizeof path, "%s/graphs.callgrind.%d", settings.scratch, ++dumps);
  FILE *dump = fopen(path, "r");
  if (!dump) die("cannot open %s", path);
  while (fgets(line, sizeof line, dump)) {
    if (sqlite3_strglob("totals: *", line) == 0) total = strtod(line + sizeof "totals:", NULL);
  }
  fclose(dump);
  remove(path);
  return total;
}

typedef struct Cost {
  double work;  /* nanoseconds or instructions */
  double bytes; /* the most that SQLite's allocator had out, beyond what it had before */
  i64 result;
} Cost;

/* Runs SQL once, with the sample's root as ?1 and its document as ?2. */
static Cost measure(sqlite3 *db, const Sample *sample, const char *sql) {
  run(db, "SELECT pool_alive(NULL)", 0); /* reads the catalog */
  sqlite3_stmt *stmt = prepare(db, sql);
  sqlite3_bind_int64(stmt, 1, sample->root);
  sqlite3_bind_text(stmt, 2, sample->document, -1, SQLITE_STATIC);
  i64 before = sqlite3_memory_used();
  sqlite3_memory_highwater(true);
  double start = now();
  CALLGRIND_TOGGLE_COLLECT;
  step(stmt);
  Cost cost = {.result = sqlite3_column_int64(stmt, 0)};
  sqlite3_finalize(stmt);
  CALLGRIND_TOGGLE_COLLECT;
  CALLGRIND_DUMP_STATS;
  cost.work = RUNNING_ON_VALGRIND ? last_instruction_count() : now() - start;
  cost.bytes = (double)(sqlite3_memory_highwater(true) - before);
  return cost;
}

/* SQL copies the sample, in a new database. The best of a few runs. */
static Cost measure_copying(const Sample *sample, Storage storage, const char *sql) {
  Cost best = {0};
  for (int i = 0; i < settings.runs; i++) {
    sqlite3 *db = database_open(storage, sample->db);
    Cost cost = measure(db, sample, sql);
    keep_least(&best.work, cost.work);
    keep_least(&best.bytes, cost.bytes);
    best.result = run(db, "SELECT count(*) FROM copy_map", 0);
    char *equal = sqlite3_mprintf("SELECT deep_equal(?1, %lld)", cost.result);
    if (i == 0 && !RUNNING_ON_VALGRIND && !run(db, equal, sample->root))
      die("%s made no copy", sql);
    sqlite3_free(equal);
    database_close(db);
  }
  return best;
}

static void print_import_row(const Graph *graph, const Sample *sample) {
  static const char import_sql[] = "SELECT graph_import(?2)";
  Cost copy = measure_copying(sample, IN_MEMORY, "SELECT deep_copy(?1)");
  Cost import = measure_copying(sample, IN_MEMORY, import_sql);
  double objects = (double)copy.result;
  if (import.result != copy.result) die("%s: the import and the copy differ in size", graph->name);
  printf("| %s | %.0f | %.0f | %.0f |", graph->name, sample->bytes / objects, copy.work / objects,
         import.work / objects);
  print_at_most(import.work / copy.work, 4);
  /* In a file, the new rows do not count. */
  if (!RUNNING_ON_VALGRIND) {
    print_at_most(measure_copying(sample, IN_WAL_FILE, import_sql).bytes / sample->bytes, 8);
  }
  printf("\n");
}

/* The cost of a diff for each object. EXPECTED is its number of rows. */
static double measure_diff(const Sample *sample, int size, const char *sql, i64 expected) {
  double best = 0;
  for (int i = 0; i < settings.runs; i++) {
    Cost cost = measure(sample->db, sample, sql);
    if (cost.result != expected) die("%s gave %lld, and not %lld", sql, cost.result, expected);
    keep_least(&best, cost.work);
  }
  return best / size;
}

enum { WITH_COPY, WITH_DOCUMENT, AFTER_EDITS, DIFF_KINDS };

/* Fills COSTS. The last diff comes after the graph's `edit` has changed it throughout. */
static void measure_diffs(const Graph *graph, const Sample *sample, int size, double *costs) {
  static const char since_save[] =
      "SELECT count(*) FROM graph_diff(?2, ?1, '{\"same_database\": true}')";
  costs[WITH_DOCUMENT] = measure_diff(sample, size, since_save, 0);
  run(sample->db,
      "BEGIN; CREATE TEMP TABLE twin AS SELECT 0 AS ref; UPDATE twin SET ref = deep_copy(?1)",
      sample->root);
  costs[WITH_COPY] =
      measure_diff(sample, size, "SELECT count(*) FROM twin, graph_diff(?1, ref)", 0);
  run(sample->db, "ROLLBACK", 0);
  i64 edits = run(sample->db, graph->edit, sample->root);
  costs[AFTER_EDITS] = measure_diff(sample, size, since_save, edits);
}

static const char *unit(void) {
  return RUNNING_ON_VALGRIND ? "instructions" : "ns of processor time";
}

static void print_imports(int size) {
  printf("\nImport of %d objects on SQLite %s, in %s an object:\n\n", size, sqlite3_libversion(),
         unit());
  printf("| Graph | Bytes of JSON | deep_copy | graph_import | Import / copy |%s\n",
         RUNNING_ON_VALGRIND ? "\n|---|--:|--:|--:|---|"
                             : " Memory / document |\n|---|--:|--:|--:|---|---|");
  for (int i = 0; i < COUNT_OF(graphs); i++) {
    Sample sample = sample_build(&graphs[i], size);
    print_import_row(&graphs[i], &sample);
    sample_clear(&sample);
  }
}

/* Linear means that an object costs the same in a graph of a tenth the size. */
static void print_diffs(int size) {
  static const char *const kinds[DIFF_KINDS] = {"a copy", "its save", "its save, after edits"};
  printf("\nDiff of %d objects, in %s an object:\n\n", size, unit());
  printf("| Graph | Against | graph_diff | Against a tenth the size |\n|---|---|--:|---|\n");
  for (const Graph *graph = graphs; graph < graphs + COUNT_OF(graphs); graph++) {
    double costs[2][DIFF_KINDS];
    for (int large = 0; graph->edit && large < 2; large++) {
      Sample sample = sample_build(graph, large ? size : size / 10);
      measure_diffs(graph, &sample, large ? size : size / 10, costs[large]);
      sample_clear(&sample);
    }
    for (int kind = 0; graph->edit && kind < DIFF_KINDS; kind++) {
      printf("| %s | %s | %.0f |", graph->name, kinds[kind], costs[1][kind]);
      print_at_most(costs[1][kind] / costs[0][kind], 1.3);
      printf("\n");
    }
  }
}

int main(int argc, char **argv) {
  enum { LARGEST_DIFF = 100000 };
  int size = argc == 5 ? (int)strtol(argv[4], NULL, 10) : 0;
  if (size < 1000) die("usage: bench-graphs EXTENSION SOURCES SCRATCH SIZE, of at least 1000");
  settings.extension = argv[1];
  settings.sources = argv[2];
  settings.scratch = argv[3];
  settings.runs = RUNNING_ON_VALGRIND || size > 100000 ? 1 : 3;
  setvbuf(stdout, NULL, _IOLBF, 0);
  print_imports(size);
  print_diffs(size < LARGEST_DIFF ? size : LARGEST_DIFF);
  printf("\nTargets missed: %d\n", misses());
  return 0;
}
