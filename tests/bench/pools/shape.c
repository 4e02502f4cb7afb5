/*
** The graphs that are copied. Each is a file in shapes/, cut into sections by "-- [name]" lines:
**
**   tables, pools       the two schemas; `drop tables` undoes the first
**   fill                puts a graph of ?1 objects in the plain tables; `numbers` counts to ?1
**   load                puts the same objects, in the same order, in the pools
**   plain root, pool root, plain outline, pool outline     for outline_read
**   scratch             the temporary tables of the hand-written copy
**   find, copy          the hand-written copy of root ?1, which ends by selecting the new root
**   floor               inserts the same rows again, nothing remapped
**
** `load` writes the shadow tables itself, as docs/internals/storage.md describes them, which is
** several times as fast as pool_add.
*/
#include <stdio.h>
#include <string.h>

#include "bench.h"

const Shape shapes[SHAPE_COUNT] = {{"tree", "nodes", 3, 2, 1},    {"chain", "nodes", 2, 0, 1},
                                   {"lists", NULL, 2, 0, 1},      {"graph", "nodes", 2, 0, 1},
                                   {"churned", "nodes", 2, 0, 1}, {"scene", NULL, 2, 0, 1000, 1}};

static char *read_section(const char *file, const char *name) {
  char path[4096], text[16384], heading[64];
  snprintf(path, sizeof path, "%s/shapes/%s.sql", settings.sources, file);
  FILE *in = fopen(path, "r");
  if (!in) die("cannot open %s", path);
  size_t size = fread(text, 1, sizeof text - 1, in);
  if (!feof(in)) die("cannot read all of %s", path);
  fclose(in);
  text[size] = 0;
  snprintf(heading, sizeof heading, "-- [%s]\n", name);
  char *start = strstr(text, heading);
  if (!start) return NULL;
  char *end = strstr(start, "\n-- [");
  if (end) *end = 0;
  return sqlite3_mprintf("%s\n", start);
}

char *shape_sql(const Shape *shape, const char *name) {
  char *sql = read_section(shape->name, name);
  if (!sql && shape->basis) sql = read_section(shape->basis, name);
  if (!sql) die("shape %s has no section [%s]", shape->name, name);
  return sql;
}

i64 shape_run(const Shape *shape, const char *name, sqlite3 *db, i64 argument) {
  char *sql = shape_sql(shape, name);
  i64 result = run(db, sql, argument);
  sqlite3_free(sql);
  return result;
}

/* noise(n) looks random, and is the same in every run. */
static void sql_noise(sqlite3_context *context, int argc, sqlite3_value **argv) {
  sqlite3_uint64 bits = (sqlite3_uint64)sqlite3_value_int64(argv[0]);
  for (int i = 0; i < 3; i++)
    bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
  sqlite3_result_int64(context, (i64)(bits >> 20));
}

/* to_ref(slot, family [, generation]) */
static void sql_to_ref(sqlite3_context *context, int argc, sqlite3_value **argv) {
  if (sqlite3_value_type(argv[0]) == SQLITE_NULL) return;
  sqlite3_result_int64(context, sqlite3_value_int64(argv[0]) << 19 |
                                    sqlite3_value_int64(argv[1]) << 10 |
                                    (argc > 2 ? sqlite3_value_int64(argv[2]) : 0));
}

sqlite3 *shape_build(const Shape *shape, int size) {
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  if (sqlite3_create_function(db, "noise", 1, SQLITE_UTF8, NULL, sql_noise, NULL, NULL) ||
      sqlite3_create_function(db, "to_ref", -1, SQLITE_UTF8, NULL, sql_to_ref, NULL, NULL)) {
    die("%s", sqlite3_errmsg(db));
  }
  run(db,
      "CREATE TEMP TABLE numbers(n INTEGER PRIMARY KEY);"
      "WITH RECURSIVE up(n) AS (VALUES(1) UNION ALL SELECT n + 1 FROM up WHERE n < ?1)"
      "INSERT INTO numbers SELECT n FROM up",
      size);
  static const char *const sections[] = {"tables", "fill", "pools", "load"};
  for (int i = 0; i < COUNT_OF(sections); i++)
    shape_run(shape, sections[i], db, size);
  run(db, "DROP TABLE numbers", 0);
  return db;
}
