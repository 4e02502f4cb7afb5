/* Single calls and scans, beside the same on a plain table and beside pools that use more. */
#include <stdio.h>

#include "bench.h"

enum { CALLS_A_ROUND = 5000, ROUNDS = 7 };

typedef enum Side { POOL, PLAIN } Side;

/* What a statement gets as ?1. */
typedef enum Argument {
  ANY_OBJECT,
  LEAF, /* of the tree, each once */
  SUBTREE,
  NEW_OBJECT, /* that nothing holds, each once */
  REMOVED_OBJECT,
  NOTHING
} Argument;

typedef struct Operation {
  const char *name;
  double target;     /* 0 if it has no peer on a plain table */
  const char *begin; /* NULL for autocommit */
  const char *sql[2];
  Argument argument;
  int rows; /* how many to fetch: 0 for all */
} Operation;

static const Operation operations[] = {
    {"pool_get, in autocommit",
     2,
     NULL,
     {"SELECT pool_get(?1, 'value')", "SELECT value FROM plain WHERE id = ?1"},
     ANY_OBJECT},
    {"pool_get",
     2,
     "BEGIN",
     {"SELECT pool_get(?1, 'value')", "SELECT value FROM plain WHERE id = ?1"},
     ANY_OBJECT},
    {"pool_add",
     3,
     "BEGIN",
     {"SELECT pool_add('node', 'name', 'new node', 'value', ?1) > 0",
      "INSERT INTO plain(name, value) VALUES('new node', ?1)"},
     ANY_OBJECT},
    {"pool_add, into a free slot",
     3,
     "BEGIN",
     {"SELECT pool_add('node', 'name', 'new node', 'value', ?1) > 0",
      "INSERT INTO plain(name, value) VALUES('new node', ?1)"},
     REMOVED_OBJECT},
    {"pool_remove",
     3,
     "BEGIN",
     {"SELECT pool_remove(?1)", "DELETE FROM plain WHERE id = ?1"},
     NEW_OBJECT},
    {"pool_remove, of a held object",
     3,
     "BEGIN",
     {"SELECT pool_remove(?1)", "DELETE FROM plain WHERE id = ?1"},
     LEAF},
    {"scan, fetching rows",
     3,
     "BEGIN",
     {"SELECT value, name FROM node", "SELECT value, name FROM plain"},
     NOTHING},
    {"scan, summing",
     3,
     "BEGIN",
     {"SELECT sum(value + length(name)) FROM node", "SELECT sum(value + length(name)) FROM plain"},
     NOTHING},
    {"first row of a scan", 0, "BEGIN", {"SELECT value, name FROM node"}, ANY_OBJECT, 1},
    {"deep_copy of a small subtree", 0, "BEGIN", {"SELECT deep_copy(?1) > 0"}, SUBTREE}};

typedef struct Subject {
  sqlite3 *db;
  Side side;
  int size;
  const char *prelude; /* run in each transaction, before the clock starts */
  double time;         /* the least so far, for one call or one row of a scan */
  i64 checksum;
} Subject;

static void choose_arguments(const Subject *subject, Argument argument, i64 *arguments, int count) {
  static const char *const adds[] = {"SELECT pool_add('node', 'name', 'new node')",
                                     "INSERT INTO plain(name) VALUES('new node') RETURNING id"};
  Script add = {subject->db, adds[subject->side]};
  int size = subject->size;
  for (int i = 0; i < count; i++) {
    i64 scattered = i * (i64)7919, id = 1 + scattered % size;
    if (argument == LEAF) id = size - scattered % (size / 2);
    if (argument == SUBTREE) id = size / 16 + 1 + scattered % (size / 32);
    arguments[i] = subject->side == POOL ? id << 19 | 1 << 10 : id;
    if (argument == NEW_OBJECT || argument == REMOVED_OBJECT) arguments[i] = script_run(&add, 0);
  }
  static const char *const removals[] = {"DELETE FROM node WHERE ref >= ?1",
                                         "DELETE FROM plain WHERE id >= ?1"};
  if (argument == REMOVED_OBJECT) run(subject->db, removals[subject->side], arguments[0]);
  script_clear(&add);
}

/* A write that gives no row counts by the rows that it changed. */
static i64 fetch(sqlite3_stmt *stmt, int most_rows) {
  i64 checksum = 0;
  int rows = 0, columns = sqlite3_column_count(stmt);
  while ((most_rows == 0 || rows++ < most_rows) && step(stmt)) {
    checksum += sqlite3_column_int64(stmt, 0);
    if (columns > 1) checksum += *sqlite3_column_text(stmt, 1);
  }
  sqlite3_reset(stmt);
  return columns ? checksum : sqlite3_changes(sqlite3_db_handle(stmt));
}

static void time_round(const Operation *operation, Subject *subject) {
  static i64 arguments[CALLS_A_ROUND];
  int count = subject->size / 2 < CALLS_A_ROUND ? subject->size / 2 : CALLS_A_ROUND;
  if (operation->argument == NOTHING) count = 1;
  if (operation->argument == SUBTREE) count /= 10;
  if (operation->begin) run(subject->db, operation->begin, 0);
  if (operation->begin && subject->prelude) run(subject->db, subject->prelude, 0);
  choose_arguments(subject, operation->argument, arguments, count);
  sqlite3_stmt *stmt = prepare(subject->db, operation->sql[subject->side]);
  bool binds = sqlite3_bind_parameter_count(stmt) > 0;
  subject->checksum = 0;
  double start = now();
  for (int i = 0; i < count; i++) {
    if (binds) sqlite3_bind_int64(stmt, 1, arguments[i]);
    subject->checksum += fetch(stmt, operation->rows);
  }
  keep_least(&subject->time,
             (now() - start) / (operation->argument == NOTHING ? subject->size : count));
  sqlite3_finalize(stmt);
  if (operation->begin) run(subject->db, "ROLLBACK", 0);
}

static void time_subjects(const Operation *operation, Subject *subjects, int count) {
  int rounds = settings.runs ? settings.runs : ROUNDS;
  if (!settings.runs && operation->argument == NOTHING && subjects->size > 100000) rounds = 2;
  for (int i = 0; i < count; i++)
    subjects[i].time = 0;
  for (int i = 0; i < rounds * count; i++)
    time_round(operation, &subjects[i % count]);
  for (int i = 0; i < count; i++) {
    if (subjects[i].checksum == 0 || subjects[i].checksum != subjects[0].checksum) {
      die("%s: the results differ", operation->name);
    }
  }
}

static void print_calls(sqlite3 *fixture, int size, Storage storage) {
  Subject subjects[] = {{database_open(storage, fixture), POOL, size},
                        {database_open(storage, fixture), PLAIN, size}};
  for (int i = 0; i < COUNT_OF(operations); i++) {
    const Operation *operation = &operations[i];
    time_subjects(operation, subjects, operation->target > 0 ? 2 : 1);
    printf("| %s | %d | %s | %.0f |", operation->name, size, storage_names[storage],
           subjects[POOL].time);
    if (operation->target > 0) {
      printf(" %.0f |", subjects[PLAIN].time);
      print_at_most(subjects[POOL].time / subjects[PLAIN].time, operation->target);
    }
    printf(operation->target > 0 ? "\n" : " | |\n");
  }
  for (int i = 0; i < COUNT_OF(subjects); i++)
    database_close(subjects[i].db);
}

void measure_calls(void) {
  printf("\nCalls, in %s each, and scans, for each row:\n\n"
         "| Operation | Size | Storage | Pool | Plain table | Ratio |\n|---|--:|---|--:|--:|---|\n",
         clock_unit());
  for (int i = 0; i < settings.size_count; i++) {
    sqlite3 *fixture = shape_build(shapes, settings.sizes[i]);
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
      if (is_chosen(settings.storage, storage_names[storage])) {
        print_calls(fixture, settings.sizes[i], storage);
      }
    }
    database_close(fixture);
  }
}

static const char hooks_and_subtypes[] =
    "CREATE TABLE log(ref);"
    "CREATE VIRTUAL TABLE file USING pool(path TEXT HANDLE, on_copy = copier, on_remove = log);"
    "CREATE VIEW copier AS SELECT * FROM file;"
    "CREATE TEMP TRIGGER copy_file INSTEAD OF INSERT ON main.copier BEGIN"
    "  SELECT register_copy(NEW.ref, pool_add('file', 'path', NEW.path || '+')); END;"
    "CREATE VIRTUAL TABLE npc USING pool(save REF file, after_copy = log);"
    "CREATE VIRTUAL TABLE boss USING pool(phase INTEGER, extends = npc);"
    "SELECT deep_remove(deep_copy(pool_add('boss', 'save', pool_add('file', 'path', 'a'))))";

static const char ended_accesses[] =
    "SELECT pool_return(pool_borrow_mut(min(ref))) FROM node;"
    "SELECT pool_set(ref, 'name', pool_consume(ref, 'name')) FROM node WHERE value = 1";

/* "No slower" allows for the noise between two runs of the same code. */
void measure_bystanders(void) {
  enum { BARE, HOOKED, ACCESSED, ACCESSED_NOW, SUBJECT_COUNT };
  int size = settings.sizes[0];
  printf("\nA pool of %d objects, against its time in a database that has nothing else:\n\n"
         "| Operation | Beside hooks and subtypes | After a transaction with accesses |"
         " After accesses in this transaction |\n|---|---|---|---|\n",
         size);
  sqlite3 *fixture = shape_build(shapes, size);
  Subject subjects[SUBJECT_COUNT];
  for (int i = 0; i < SUBJECT_COUNT; i++)
    subjects[i] = (Subject){database_open(IN_MEMORY, fixture), POOL, size};
  database_close(fixture);
  run(subjects[HOOKED].db, hooks_and_subtypes, 0);
  run(subjects[ACCESSED].db, "BEGIN", 0);
  run(subjects[ACCESSED].db, ended_accesses, 0);
  run(subjects[ACCESSED].db, "COMMIT", 0);
  subjects[ACCESSED_NOW].prelude = ended_accesses;
  for (int i = 0; i < COUNT_OF(operations); i++) {
    if (!operations[i].begin) continue;
    time_subjects(&operations[i], subjects, SUBJECT_COUNT);
    printf("| %s |", operations[i].name);
    for (int j = HOOKED; j < SUBJECT_COUNT; j++)
      print_at_most(subjects[j].time / subjects[BARE].time, 1.1);
    printf("\n");
  }
  for (int i = 0; i < SUBJECT_COUNT; i++)
    database_close(subjects[i].db);
}
