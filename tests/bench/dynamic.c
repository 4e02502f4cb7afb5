/*
** Dynamic containers of three sizes, beside one JSON document of the same size.
**
** Each figure is the CPU time for one element or one call, in memory and inside a transaction.
** Building in linear time keeps a figure level as the size grows, and so, nearly, does O(log n).
*/
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZES = 3, KEYED_CALLS = 50000, DOCUMENT_ELEMENTS_TOUCHED = 5000000 };

typedef enum Measure {
  BUILD_BY_KEY,
  BUILD_FROM_JSON,
  READ_BY_KEY,
  READ_DOCUMENT,
  WRITE_BY_KEY,
  WRITE_DOCUMENT,
  MEASURES
} Measure;

static const char *const measure_names[MEASURES] = {
    "build with assign_keyed", "build with pool_add(json)", "read with pool_get",
    "read with json_extract",  "write with assign_keyed",   "write with json_set"};

/* In the SQL, ?1 numbers an element and ?2 is the container. */
typedef struct Shape {
  const char *name, *key, *path, *aggregate;
} Shape;

static const Shape shapes[] = {
    {"array", "?1", "'$[' || ?1 || ']'", "json_group_array(i)"},
    {"hash", "'key' || ?1", "'$.key' || ?1", "json_group_object('key' || i, i)"}};

typedef struct Run {
  sqlite3 *db;
  int size;
  sqlite3_int64 container;
  sqlite3_int64 result; /* of the last call */
} Run;

static void require(const Run *run, int holds) {
  if (holds) return;
  (void)fprintf(stderr, "bench-dynamic: wrong result: %s\n", sqlite3_errmsg(run->db));
  exit(1);
}

/*
** Runs FORMAT, filled with PART, CALLS times and gives the microseconds for one. ?1 goes through
** the elements STRIDE at a time. If CHECKED, each call must give ?1 back.
*/
static double repeat(Run *run, const char *format, const char *part, int calls, int stride,
                     int checked) {
  char *sql = sqlite3_mprintf(format, part);
  sqlite3_stmt *stmt = NULL;
  require(run, sql && sqlite3_prepare_v2(run->db, sql, -1, &stmt, NULL) == SQLITE_OK);
  sqlite3_free(sql);
  sqlite3_bind_int64(stmt, 2, run->container);
  clock_t start = clock();
  for (sqlite3_int64 i = 0; i < calls; i++) {
    sqlite3_int64 element = i * stride % run->size;
    sqlite3_bind_int64(stmt, 1, element);
    sqlite3_step(stmt);
    run->result = sqlite3_column_int64(stmt, 0);
    require(run, sqlite3_reset(stmt) == SQLITE_OK && (!checked || run->result == element));
  }
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  sqlite3_finalize(stmt);
  return 1e6 * seconds / calls;
}

static double once(Run *run, const char *sql) {
  return repeat(run, "%s", sql, 1, 0, 0);
}

static void measure(const char *extension, const Shape *shape, int size, double *times) {
  enum { SCATTER = 618031 }; /* a prime, so that the calls go all over the container */
  Run run = {.size = size};
  require(&run, sqlite3_open(":memory:", &run.db) == SQLITE_OK);
  sqlite3_enable_load_extension(run.db, 1);
  require(&run, sqlite3_load_extension(run.db, extension, NULL, NULL) == SQLITE_OK);
  once(&run, "CREATE VIRTUAL TABLE var USING dynamic_pool");
  once(&run, "BEGIN");
  char sql[300];
  once(&run, sqlite3_snprintf(sizeof sql, sql,
                              "CREATE TABLE document AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL"
                              " SELECT i + 1 FROM n WHERE i + 1 < %d) SELECT %s AS body FROM n",
                              size, shape->aggregate));
  once(&run, "SELECT pool_add('var')");
  run.container = run.result;

  const char *assign = "SELECT assign_keyed(?2, %s, ?1)";
  int document_calls = DOCUMENT_ELEMENTS_TOUCHED / size + 1;
  times[BUILD_BY_KEY] = repeat(&run, assign, shape->key, size, 1, 0);
  times[READ_BY_KEY] = repeat(&run, "SELECT pool_get(?2, %s)", shape->key, KEYED_CALLS, SCATTER, 1);
  times[WRITE_BY_KEY] = repeat(&run, assign, shape->key, KEYED_CALLS, SCATTER, 0);
  times[READ_DOCUMENT] = repeat(&run, "SELECT json_extract(body, %s) FROM document", shape->path,
                                document_calls, SCATTER, 1);
  times[WRITE_DOCUMENT] = repeat(&run, "UPDATE document SET body = json_set(body, %s, ?1)",
                                 shape->path, document_calls, SCATTER, 0);
  times[BUILD_FROM_JSON] = once(&run, "SELECT pool_add('var', json(body)) FROM document") / size;
  once(&run, "SELECT count(*) FROM var");
  require(&run, run.result == 2 * ((sqlite3_int64)size + 1));
  sqlite3_close(run.db);
}

static void print_ratios(const char *name, double times[SIZES][MEASURES], Measure slow,
                         Measure fast) {
  printf("  %-28s", name);
  for (int i = 0; i < SIZES; i++)
    printf(" %10.0fx", times[i][slow] / times[i][fast]);
  printf("\n");
}

static void report(const char *extension, const Shape *shape, int largest) {
  const int sizes[SIZES] = {largest / 100, largest / 10, largest};
  double times[SIZES][MEASURES];
  printf("\ndynamic %-22s", shape->name);
  for (int i = 0; i < SIZES; i++) {
    measure(extension, shape, sizes[i], times[i]);
    printf(" %11d", sizes[i]);
  }
  printf("  largest/smallest\n");
  for (Measure m = 0; m < MEASURES; m++) {
    printf("  %-28s", measure_names[m]);
    for (int i = 0; i < SIZES; i++)
      printf(" %11.1f", times[i][m]);
    printf(" %16.2fx\n", times[SIZES - 1][m] / times[0][m]);
  }
  print_ratios("json_extract / pool_get", times, READ_DOCUMENT, READ_BY_KEY);
  print_ratios("json_set / assign_keyed", times, WRITE_DOCUMENT, WRITE_BY_KEY);
}

int main(int argc, char **argv) {
  long largest = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  if (largest < 100 || largest > 10000000) {
    (void)fprintf(stderr,
                  "usage: bench-dynamic EXTENSION SIZE, with a SIZE from 100 to 10000000\n");
    return 2;
  }
  printf("Microseconds of CPU for one element or call, by number of elements; SQLite %s\n",
         sqlite3_libversion());
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
    report(argv[1], &shapes[i], (int)largest);
  return 0;
}
