/*
** For targets whose input is one byte and then JSON. Blind changes nearly always break the syntax,
** and would only test SQLite's parser. So most of these move whole values, or are tried until the
** result is well formed.
*/
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { MOST_TRIES = 50, LONGEST_INPUT = 1 << 14 };

/* ?2 seeds the choice of a place, of a value from the document or the list, and of what to do. */
static const char rearrange[] =
    "WITH node AS MATERIALIZED (SELECT row_number() OVER () - 1 AS n, count(*) OVER () AS total,"
    "                                  fullkey, key FROM json_tree(?1)),"
    " odd(list) AS (VALUES('[null, true, 0, -1, 1.5, 9e999, 9223372036854775807, \"\", \"*\", [],"
    "                        {}, [null], [[]], {\"$blob\": \"0\"}, 525312, 526336, 1053696]'))"
    " SELECT CASE ?2 % 5"
    "   WHEN 0 THEN json_remove(?1, a.fullkey)"
    "   WHEN 1 THEN json_replace(?1, a.fullkey, ?1 -> b.fullkey)"
    "   WHEN 2 THEN json_insert(?1, a.fullkey || '[#]', ?1 -> b.fullkey)"
    "   WHEN 3 THEN json_insert(?1, a.fullkey || '.' || json_quote(b.key || ''), ?1 -> b.fullkey)"
    "   ELSE json_replace(?1, a.fullkey, list -> ((?2 >> 20) % json_array_length(list))) END"
    " FROM node AS a, node AS b, odd"
    " WHERE a.n = (?2 >> 8) % a.total AND b.n = (?2 >> 20) % b.total";

/* Runs SQL on the JSON in DATA. If it gives JSON that fits, that replaces it. */
static bool rewrite(const char *sql, unsigned seed, uint8_t *data, size_t *size, size_t room) {
  static sqlite3 *db;
  sqlite3_stmt *stmt;
  if (*size < 2 || (!db && sqlite3_open(":memory:", &db) != SQLITE_OK)) return false;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) != SQLITE_OK) __builtin_trap();
  sqlite3_bind_text(stmt, 1, (const char *)data + 1, (int)*size - 1, SQLITE_TRANSIENT);
  sqlite3_bind_int64(stmt, 2, seed);
  size_t length = sqlite3_step(stmt) == SQLITE_ROW ? (size_t)sqlite3_column_bytes(stmt, 0) : 0;
  bool fits = length > 0 && length < room;
  if (fits) {
    memcpy(data + 1, sqlite3_column_blob(stmt, 0), length);
    *size = 1 + length;
  }
  sqlite3_finalize(stmt);
  return fits;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  if (room > LONGEST_INPUT) room = LONGEST_INPUT;
  if (seed % 2 && rewrite(rearrange, seed / 2, data, &size, room)) return size;
  for (int i = 0; i < MOST_TRIES && seed % 16 && size <= room; i++) {
    uint8_t changed[LONGEST_INPUT];
    memcpy(changed, data, size);
    size_t changed_size = LLVMFuzzerMutate(changed, size, room);
    if (!rewrite("SELECT ?1 WHERE json_valid(?1)", 0, changed, &changed_size, room)) continue;
    memcpy(data, changed, changed_size);
    return changed_size;
  }
  return LLVMFuzzerMutate(data, size, room);
}
