/* deep_copy beside its peers, on every shape. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

typedef enum Peer { DEEP_COPY, BY_HAND, FLOOR, PYTHON, NODE, PEER_COUNT } Peer;
static const char *const peer_names[PEER_COUNT] = {"deep_copy", "sql", "floor", "python", "node"};

/* One shape at one size. The arrays are for DEEP_COPY and BY_HAND. */
typedef struct Fixture {
  const Shape *shape;
  int size;
  sqlite3 *db;
  i64 roots[2];
  char *queries[2];
  Outline originals[2];
} Fixture;

static Fixture fixture_build(const Shape *shape, int size) {
  static const char *const roots[] = {"pool root", "plain root"};
  static const char *const queries[] = {"pool outline", "plain outline"};
  Fixture fixture = {shape, size, shape_build(shape, size)};
  for (Peer peer = DEEP_COPY; peer <= BY_HAND; peer++) {
    fixture.roots[peer] = shape_run(shape, roots[peer], fixture.db, 0);
    fixture.queries[peer] = shape_sql(shape, queries[peer]);
    fixture.originals[peer] =
        outline_read(fixture.db, fixture.queries[peer], fixture.roots[peer], size);
  }
  if (strcmp(fixture.originals[DEEP_COPY].text, fixture.originals[BY_HAND].text) != 0) {
    die("%s: the pools and the plain tables hold different graphs", shape->name);
  }
  return fixture;
}

static void fixture_clear(Fixture *fixture) {
  for (Peer peer = DEEP_COPY; peer <= BY_HAND; peer++) {
    sqlite3_free(fixture->queries[peer]);
    outline_clear(&fixture->originals[peer]);
  }
  database_close(fixture->db);
}

static int objects_copied(const Fixture *fixture) {
  return (fixture->originals[BY_HAND].count - fixture->shape->shared) * fixture->shape->copies;
}

static void check_copy(const Fixture *fixture, Peer peer, sqlite3 *db, i64 root) {
  const Outline *original = &fixture->originals[peer];
  Outline copy = outline_read(db, fixture->queries[peer], root, original->count);
  if (strcmp(copy.text, original->text) != 0 ||
      outline_overlap(&copy, original) != fixture->shape->shared) {
    die("%s: what %s made is not a copy", fixture->shape->name, peer_names[peer]);
  }
  outline_clear(&copy);
}

static char *peer_sql(const Shape *shape, Peer peer) {
  if (peer == DEEP_COPY) return sqlite3_mprintf("SELECT deep_copy(?1)");
  if (peer == FLOOR) return shape_sql(shape, "floor");
  return sqlite3_mprintf("%z%z", shape_sql(shape, "find"), shape_sql(shape, "copy"));
}

/* Nanoseconds an object, from BEGIN to the end of COMMIT, in a new copy of the fixture. */
static double time_in_sqlite(const Fixture *fixture, Peer peer, Storage storage, bool checks) {
  sqlite3 *db = database_open(storage, fixture->db);
  shape_run(fixture->shape, "scratch", db, 0);
  run(db, "SELECT pool_alive(NULL)", 0); /* reads the catalog */
  char *sql = peer_sql(fixture->shape, peer);
  Script script = {db, sql};
  i64 made = 0;
  double start = now();
  run(db, "BEGIN", 0);
  for (int i = 0; i < fixture->shape->copies; i++) {
    made = script_run(&script, fixture->roots[peer == DEEP_COPY ? DEEP_COPY : BY_HAND]);
  }
  run(db, "COMMIT", 0);
  double time = now() - start;
  script_clear(&script);
  sqlite3_free(sql);
  if (checks && peer != FLOOR) check_copy(fixture, peer, db, made);
  database_close(db);
  return time / objects_copied(fixture);
}

/* The program builds the graph from its outline, copies it, checks that, and prints the time. */
static double time_in_program(const Fixture *fixture, Peer peer) {
  enum { NOT_INSTALLED = 127 }; /* the shell has said so, and the cell stays empty */
  char path[4096], command[10000], answer[64];
  snprintf(path, sizeof path, "%s/bench-%d.txt", settings.scratch, (int)getpid());
  FILE *file = fopen(path, "w");
  if (!file || fputs(fixture->originals[BY_HAND].text, file) < 0 || fclose(file) != 0) {
    die("cannot write %s", path);
  }
  if (setenv("BENCH_SOURCES", settings.sources, 1) || setenv("BENCH_OUTLINE", path, 1)) {
    die("out of memory");
  }
  snprintf(command, sizeof command, "%s \"$BENCH_SOURCES/%s\" \"$BENCH_OUTLINE\" %d",
           peer == PYTHON ? "python3" : "node",
           peer == PYTHON ? "deepcopy_peer.py" : "structured_clone_peer.js",
           fixture->shape->copies);
  FILE *output = popen(command, "r");
  bool answered = output && fgets(answer, sizeof answer, output);
  int status = output ? pclose(output) : -1;
  remove(path);
  if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_INSTALLED) return 0;
  if (status != 0 || !answered) die("%s failed", command);
  return strtod(answer, NULL) / objects_copied(fixture);
}

/* Peers take turns, so that a slow spell of the machine falls on them all. */
static void time_peers(const Fixture *fixture, Storage storage, double *times) {
  int runs = settings.runs ? settings.runs : objects_copied(fixture) <= 100000 ? 3 : 1;
  for (int i = 0; i < runs; i++) {
    for (Peer peer = DEEP_COPY; peer <= FLOOR; peer++) {
      if (!is_chosen(settings.peer, peer_names[peer])) continue;
      keep_least(&times[peer], time_in_sqlite(fixture, peer, storage, i == 0));
    }
  }
  bool is_timed = settings.clock != INSTRUCTIONS;
  for (Peer peer = PYTHON; peer <= NODE && storage == IN_MEMORY && is_timed; peer++) {
    if (is_chosen(settings.peer, peer_names[peer])) times[peer] = time_in_program(fixture, peer);
  }
}

/* SMALLER is deep_copy's time at a tenth of the size, or 0. */
static void print_copy_row(const Fixture *fixture, Storage storage, const double *times,
                           double smaller) {
  const Shape *shape = fixture->shape;
  printf("| %s | %d | %s |", shape->name, fixture->size, storage_names[storage]);
  for (Peer peer = 0; peer < PEER_COUNT; peer++)
    printf(times[peer] > 0 ? " %.0f |" : " |", times[peer]);
  if (settings.peer) {
    printf(" | |");
  } else {
    print_at_least(times[BY_HAND] / times[DEEP_COPY], shape->speedup);
    print_at_most(times[DEEP_COPY] / times[FLOOR], shape->over_floor);
  }
  if (smaller > 0) print_at_most(times[DEEP_COPY] / smaller, 1.3);
  printf(smaller > 0 ? "\n" : " |\n");
}

void measure_copy(void) {
  printf("\nDeep copy, in %s an object:\n\n"
         "| Shape | Size | Storage | deep_copy | SQL | Floor | Python | Node | SQL / deep_copy |"
         " deep_copy / floor | Against a tenth the size |\n"
         "|---|--:|---|--:|--:|--:|--:|--:|---|---|---|\n",
         clock_unit());
  for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
    double smaller[STORAGE_COUNT] = {0};
    for (int i = 0; i < settings.size_count && is_chosen(settings.shape, shape->name); i++) {
      Fixture fixture = fixture_build(shape, settings.sizes[i]);
      for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
        if (!is_chosen(settings.storage, storage_names[storage])) continue;
        double times[PEER_COUNT] = {0};
        time_peers(&fixture, storage, times);
        print_copy_row(&fixture, storage, times, smaller[storage]);
        smaller[storage] = times[DEEP_COPY];
      }
      fixture_clear(&fixture);
    }
  }
}
