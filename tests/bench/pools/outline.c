/* Writes a graph down without its keys, so that equal graphs give equal text wherever they are. */
#include <stdlib.h>

#include "bench.h"

/* Holds one more than the line of KEY, or 0. */
static int *outline_bucket(const Outline *outline, i64 key) {
  sqlite3_uint64 at = (sqlite3_uint64)key * 0x9e3779b97f4a7c15U >> 32;
  for (;; at++) {
    int *bucket = &outline->buckets[at % (2 * (sqlite3_uint64)outline->capacity)];
    if (*bucket == 0 || outline->keys[*bucket - 1] == key) return bucket;
  }
}

static int outline_line(Outline *outline, i64 key) {
  int *bucket = outline_bucket(outline, key);
  if (*bucket == 0) {
    if (outline->count == outline->capacity) die("a graph has more objects than it should");
    outline->keys[outline->count++] = key;
    *bucket = outline->count;
  }
  return *bucket - 1;
}

static void outline_object(Outline *outline, sqlite3_stmt *stmt, i64 key, sqlite3_str *text) {
  sqlite3_bind_int64(stmt, 1, key);
  if (!step(stmt)) die("a graph refers to %lld, which is missing", key);
  sqlite3_str_appendall(text, (const char *)sqlite3_column_text(stmt, 0));
  do {
    for (int i = 1; i < sqlite3_column_count(stmt); i++) {
      i64 target = sqlite3_column_int64(stmt, i);
      sqlite3_str_appendf(text, "\t%d", target ? outline_line(outline, target) : -1);
    }
  } while (step(stmt));
  sqlite3_reset(stmt);
  sqlite3_str_appendchar(text, 1, '\n');
}

Outline outline_read(sqlite3 *db, const char *query, i64 root, int most) {
  Outline outline = {.keys = calloc(most, sizeof(i64)),
                     .capacity = most,
                     .buckets = calloc(most, 2 * sizeof(int))};
  if (!outline.keys || !outline.buckets) die("out of memory");
  sqlite3_str *text = sqlite3_str_new(NULL);
  run(db, "BEGIN", 0);
  sqlite3_stmt *stmt = prepare(db, query);
  outline_line(&outline, root);
  for (int i = 0; i < outline.count; i++)
    outline_object(&outline, stmt, outline.keys[i], text);
  sqlite3_finalize(stmt);
  run(db, "COMMIT", 0);
  outline.text = sqlite3_str_finish(text);
  if (!outline.text) die("out of memory");
  return outline;
}

int outline_overlap(const Outline *a, const Outline *b) {
  int common = 0;
  for (int i = 0; i < a->count; i++)
    common += *outline_bucket(b, a->keys[i]) != 0;
  return common;
}

void outline_clear(Outline *outline) {
  sqlite3_free(outline->text);
  free(outline->keys);
  free(outline->buckets);
  *outline = (Outline){0};
}
