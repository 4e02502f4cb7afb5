/*
** The most that SQLite's allocator, which copyext uses too, has out during a copy beyond what it
** had before. The database is a file whose page cache is already full, so new rows do not count.
*/
#include <stdio.h>

#include "bench.h"

static void print_memory_row(const Shape *shape, int size, int value_bytes) {
  sqlite3 *fixture = shape_build(shape, size);
  if (value_bytes) run(fixture, "UPDATE node_poolrows SET name = zeroblob(?1)", value_bytes);
  sqlite3 *db = database_open(IN_WAL_FILE, fixture);
  database_close(fixture);
  run(db, "PRAGMA temp_store = DEFAULT; SELECT count(name) FROM node", 0);
  i64 root = shape_run(shape, "pool root", db, 0);
  i64 before = sqlite3_memory_used();
  if (before == 0) die("this SQLite does not count its memory");
  sqlite3_memory_highwater(true);
  run(db, "SELECT deep_copy(?1)", root);
  i64 extra = sqlite3_memory_highwater(true) - before;
  i64 copied = run(db, "SELECT count(*) FROM copy_map", 0);
  if (value_bytes) {
    printf("| %s, with %d bytes a value | %lld |", shape->name, value_bytes, copied);
  } else {
    printf("| %s | %lld |", shape->name, copied);
  }
  print_at_most((double)extra / (double)copied, 64);
  printf("\n");
  database_close(db);
}

void measure_memory(void) {
  printf("\nExtra memory in a copy:\n\n| Shape | Objects | Bytes an object |\n|---|--:|---|\n");
  for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
    if (shape->copies > 1 || !is_chosen(settings.shape, shape->name)) continue;
    print_memory_row(shape, settings.sizes[0], 0);
    if (shape != shapes) continue;
    print_memory_row(shape, settings.sizes[0], 2000);
    if (settings.size_count > 1) print_memory_row(shape, largest_size(), 0);
  }
}
