/* graph_import beside deep_copy, and graph_diff at two sizes. */
#include <stdio.h>

#include "bench.h"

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
    {"chain", NULL,
     "CREATE VIRTUAL TABLE link USING pool(n INTEGER, next REF link); BEGIN;"
     "WITH RECURSIVE made(n, ref) AS (VALUES(0, NULL) UNION ALL SELECT n + 1,"
     " pool_add('link', 'n', n, 'next', ref) FROM made WHERE n < ?1) SELECT max(ref) FROM made;"
     "COMMIT",
     "UPDATE link SET n = -1 WHERE n % 10 = 0; SELECT changes()"},
    {"dynamic array", NULL,
     "CREATE VIRTUAL TABLE var USING dynamic_pool;" COUNTING
     "SELECT pool_add('var', json(json_group_array(n))) FROM up",
     "WITH e AS MATERIALIZED (SELECT key, ref FROM pool_each(?1) WHERE key % 10 = 0)"
     " SELECT count(assign_keyed(?1, key, -1)) FROM e"}};

/* A graph in memory, and its document. */
typedef struct Sample {
  sqlite3 *db;
  i64 root;
  char *document;
  int size, bytes; /* in objects, and of the document */
} Sample;

static Sample sample_build(const Graph *graph, int size) {
  Sample sample = {graph->shape ? shape_build(graph->shape, size) : database_open(IN_MEMORY, NULL)};
  sample.size = size;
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

static int runs_for(int size) {
  if (settings.runs) return settings.runs;
  return settings.clock == INSTRUCTIONS || size > 100000 ? 1 : 3;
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
  step(stmt);
  Cost cost = {.result = sqlite3_column_int64(stmt, 0)};
  sqlite3_finalize(stmt);
  cost.work = now() - start;
  cost.bytes = (double)(sqlite3_memory_highwater(true) - before);
  return cost;
}

/* SQL copies the sample, in a new database. The best of a few runs. */
static Cost measure_copying(const Sample *sample, Storage storage, const char *sql) {
  Cost best = {0};
  for (int i = 0; i < runs_for(sample->size); i++) {
    sqlite3 *db = database_open(storage, sample->db);
    Cost cost = measure(db, sample, sql);
    keep_least(&best.work, cost.work);
    keep_least(&best.bytes, cost.bytes);
    best.result = run(db, "SELECT count(*) FROM copy_map", 0);
    char *equal = sqlite3_mprintf("SELECT deep_equal(?1, %lld)", cost.result);
    if (i == 0 && settings.clock != INSTRUCTIONS && !run(db, equal, sample->root))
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
  if (settings.clock != INSTRUCTIONS) {
    print_at_most(measure_copying(sample, IN_WAL_FILE, import_sql).bytes / sample->bytes, 8);
  }
  printf("\n");
}

/* The cost of a diff for each object. EXPECTED is its number of rows. */
static double cost_of_diff(const Sample *sample, const char *sql, i64 expected) {
  double best = 0;
  for (int i = 0; i < runs_for(sample->size); i++) {
    Cost cost = measure(sample->db, sample, sql);
    if (cost.result != expected) die("%s gave %lld, and not %lld", sql, cost.result, expected);
    keep_least(&best, cost.work);
  }
  return best / sample->size;
}

enum { WITH_COPY, WITH_DOCUMENT, AFTER_EDITS, DIFF_KINDS };

/* Fills COSTS. The last diff comes after the graph's `edit` has changed it throughout. */
static void measure_diffs(const Graph *graph, const Sample *sample, double *costs) {
  static const char since_save[] =
      "SELECT count(*) FROM graph_diff(?2, ?1, '{\"same_database\": true}')";
  costs[WITH_DOCUMENT] = cost_of_diff(sample, since_save, 0);
  run(sample->db,
      "BEGIN; CREATE TEMP TABLE twin AS SELECT 0 AS ref; UPDATE twin SET ref = deep_copy(?1)",
      sample->root);
  costs[WITH_COPY] = cost_of_diff(sample, "SELECT count(*) FROM twin, graph_diff(?1, ref)", 0);
  run(sample->db, "ROLLBACK", 0);
  i64 edits = run(sample->db, graph->edit, sample->root);
  costs[AFTER_EDITS] = cost_of_diff(sample, since_save, edits);
}

void measure_import(void) {
  int size = largest_size();
  printf("\nImport of %d objects, in %s an object:\n\n", size, clock_unit());
  printf("| Graph | Bytes of JSON | deep_copy | graph_import | Import / copy |%s\n",
         settings.clock == INSTRUCTIONS ? "\n|---|--:|--:|--:|---|"
                                        : " Memory / document |\n|---|--:|--:|--:|---|---|");
  for (int i = 0; i < COUNT_OF(graphs); i++) {
    if (!is_chosen(settings.shape, graphs[i].name)) continue;
    Sample sample = sample_build(&graphs[i], size);
    print_import_row(&graphs[i], &sample);
    sample_clear(&sample);
  }
}

/* Linear means that an object costs the same in a graph of a tenth the size. */
void measure_diff(void) {
  int size = settings.sizes[0];
  static const char *const kinds[DIFF_KINDS] = {"a copy", "its save", "its save, after edits"};
  printf("\nDiff of %d objects, in %s an object:\n\n", size, clock_unit());
  printf("| Graph | Against | graph_diff | Against a tenth the size |\n|---|---|--:|---|\n");
  for (const Graph *graph = graphs; graph < graphs + COUNT_OF(graphs); graph++) {
    if (!graph->edit || !is_chosen(settings.shape, graph->name)) continue;
    double costs[2][DIFF_KINDS];
    for (int large = 0; large < 2; large++) {
      Sample sample = sample_build(graph, large ? size : size / 10);
      measure_diffs(graph, &sample, costs[large]);
      sample_clear(&sample);
    }
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
      printf("| %s | %s | %.0f |", graph->name, kinds[kind], costs[1][kind]);
      print_at_most(costs[1][kind] / costs[0][kind], 1.3);
      printf("\n");
    }
  }
}
