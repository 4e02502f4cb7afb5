/*
** The benchmark of pools. Any error, or any difference between two peers' results, ends the program
** with status 1. A missed target is only printed: times depend on the machine.
*/
#ifndef COPYEXT_BENCH_H
#define COPYEXT_BENCH_H

#include <sqlite3.h>
#include <stdbool.h>

typedef sqlite3_int64 i64;

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* INSTRUCTIONS needs callgrind to run the program, and to write to SCRATCH/bench.callgrind. */
typedef enum Clock { WALL_TIME, PROCESSOR_TIME, INSTRUCTIONS } Clock;

typedef struct Settings {
  const char *extension, *sources, *scratch;
  const char *measure, *shape, *storage, *peer; /* NULL for all */
  int sizes[2], size_count;
  int runs; /* 0 for as many as suit the size */
  Clock clock;
} Settings;

extern Settings settings;

static inline int largest_size(void) {
  return settings.sizes[settings.size_count - 1];
}

/* support.c */
_Noreturn void die(const char *format, ...);
bool is_chosen(const char *choice, const char *name);
double now(void); /* in the clock's unit */
const char *clock_unit(void);
void keep_least(double *least, double value);

/* A ratio and how it stands to its target, as a cell of a table. An upper one may be 0: none. */
void print_at_most(double ratio, double target);
void print_at_least(double ratio, double target);
int misses(void);

/* database.c */
typedef enum Storage { IN_MEMORY, IN_WAL_FILE, STORAGE_COUNT } Storage;
extern const char *const storage_names[STORAGE_COUNT];

/* A new database with copyext loaded, and with the content of ORIGINAL unless that is NULL. */
sqlite3 *database_open(Storage storage, sqlite3 *original);
void database_close(sqlite3 *db);

sqlite3_stmt *prepare(sqlite3 *db, const char *sql);
bool step(sqlite3_stmt *stmt);

/* Statements that are prepared once. Each gets the script's argument as ?1. */
typedef struct Script {
  sqlite3 *db;
  const char *unprepared;
  sqlite3_stmt *at[24];
  int count;
} Script;

/* Gives the first column of the last row. */
i64 script_run(Script *script, i64 argument);
void script_clear(Script *script);
i64 run(sqlite3 *db, const char *sql, i64 argument);

/* shape.c */
typedef struct Shape {
  const char *name;
  const char *basis; /* the file that has the sections which its own lacks */
  double speedup;    /* the target against hand-written SQL */
  double over_floor; /* the target against the floor, or 0 */
  int copies;
  int shared; /* objects that a copy has in common with its original */
} Shape;

enum { SHAPE_COUNT = 6 };
extern const Shape shapes[SHAPE_COUNT];

/* The SQL under "-- [NAME]" in the shape's file. The caller frees it. */
char *shape_sql(const Shape *shape, const char *name);
i64 shape_run(const Shape *shape, const char *name, sqlite3 *db, i64 argument);

/* A database in memory that has the same graph in plain tables and in pools. */
sqlite3 *shape_build(const Shape *shape, int size);

/* outline.c */
typedef struct Outline {
  char *text; /* a line an object, breadth first: its values, then the line of each target */
  i64 *keys;  /* of the objects, in the same order */
  int count, capacity;
  int *buckets;
} Outline;

/* QUERY takes a key, and gives rows of the object's values as one text and then keys or NULLs. */
Outline outline_read(sqlite3 *db, const char *query, i64 root, int most);
int outline_overlap(const Outline *a, const Outline *b);
void outline_clear(Outline *outline);

/* The measures, a file each. */
void measure_copy(void);
void measure_small_copy(void);
void measure_memory(void);
void measure_calls(void);
void measure_writes(void);
void measure_lists(void);
void measure_bystanders(void);
void measure_history(void);
void measure_instances(void);
void measure_file_size(void);
void measure_import(void);
void measure_diff(void);

#endif
