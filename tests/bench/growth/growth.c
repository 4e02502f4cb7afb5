/*
** The processor time of each job of jobs.sql at a size N and at 10 N. Work that is linear gives a
** ratio near 10, and work that is quadratic one near 100.
*/
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../pools/bench.h"

Settings settings = {.clock = PROCESSOR_TIME};

enum { GROWTH = 10, MOST_TIME_RATIO = 20, GROWTH_ROUNDS = 3, LONGEST_JOBS = 1 << 16 };

typedef struct GrowthJob {
  const char *name, *fixture, *setup, *timed;
  int size;
} GrowthJob;

/* The least time of a few runs. *WORK is the number that the timed statement gives. */
static double time_job(const GrowthJob *job, int size, i64 *work) {
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  run(db,
      "CREATE TEMP TABLE numbers AS WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n"
      " LIMIT ?1) SELECT i FROM n",
      size);
  run(db, job->fixture, size);
  run(db, job->setup, size);
  double least = 0;
  for (int round = 0; round < GROWTH_ROUNDS; round++) {
    run(db, "BEGIN", 0);
    double start = now();
    *work = run(db, job->timed, size);
    keep_least(&least, now() - start);
    run(db, "ROLLBACK", 0);
  }
  database_close(db);
  return least;
}

static void measure_job(const GrowthJob *job) {
  i64 small_work, large_work;
  double small = time_job(job, job->size, &small_work);
  double large = time_job(job, GROWTH * job->size, &large_work);
  if (small_work <= 0 || large_work < (GROWTH - 1) * small_work)
    die("%s: its work grew from %lld only to %lld", job->name, small_work, large_work);
  printf("| %s | %d | %.1f | %.1f |", job->name, job->size, small / 1e6, large / 1e6);
  print_at_most(large / small, MOST_TIME_RATIO);
  printf("\n");
  fflush(stdout);
}

/* Ends TEXT at SEPARATOR, and returns what follows that, or NULL if there is none. */
static char *split_at(char *text, const char *separator) {
  char *found = strstr(text, separator);
  if (found) *found = 0;
  return found ? found + strlen(separator) : NULL;
}

static void measure_jobs(char *text, const char *choice) {
  static const char fixture_title[] = "fixture ";
  GrowthJob job = {0};
  for (char *title = split_at(text, "\n\n-- "), *next; title; title = next) {
    next = split_at(title, "\n\n-- ");
    char *sql = split_at(title, "\n");
    if (!sql) die("%s has no SQL", title);
    if (strncmp(title, fixture_title, strlen(fixture_title)) == 0) {
      job =
          (GrowthJob){.fixture = sql, .size = (int)strtol(title + strlen(fixture_title), NULL, 10)};
    } else if (strstr(title, choice)) {
      char *timed = split_at(sql, "-- timed\n");
      measure_job(
          &(GrowthJob){title, job.fixture, timed ? sql : "", timed ? timed : sql, job.size});
    }
  }
}

int main(int argc, char **argv) {
  static char text[LONGEST_JOBS];
  if (argc < 3) die("usage: bench-growth EXTENSION JOBS [PART-OF-A-NAME]");
  settings.extension = argv[1];
  FILE *file = fopen(argv[2], "r");
  if (!file || !fread(text, 1, sizeof text - 1, file) || !feof(file) || fclose(file) != 0)
    die("cannot read %s", argv[2]);
  printf("\n| Job | N | At N, ms | At 10 N, ms | Ratio |\n|---|--:|--:|--:|---|\n");
  measure_jobs(text, argc > 3 ? argv[3] : "");
  printf("\n%d targets missed\n", misses());
  return 0;
}
