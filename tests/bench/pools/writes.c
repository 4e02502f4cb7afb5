/* Small writes, and the frames of a game loop, beside the same on plain tables. */
#include <stdio.h>

#include "bench.h"

enum { BATCH = 1000, ROUNDS = 15 };

#define FIELDS "x REAL, y REAL, speed REAL, born INTEGER"

/* `numbers` counts from 1 to 10,000, and `kept` has the keys that calls are given. */
static const char tables[] =
    "PRAGMA foreign_keys = ON;"
    "CREATE TABLE numbers(n INTEGER PRIMARY KEY);"
    "WITH RECURSIVE up(n) AS (VALUES(1) UNION ALL SELECT n + 1 FROM up WHERE n < 10000)"
    " INSERT INTO numbers SELECT n FROM up;"
    "CREATE TABLE kept(key INTEGER); CREATE TABLE log(n)";

#define GUNS "INSERT INTO gun(name) SELECT 'gun' FROM numbers LIMIT 10;"
#define POOL "CREATE VIRTUAL TABLE bullet USING pool(" FIELDS ");"
#define PLAIN "CREATE TABLE bullet(ref INTEGER PRIMARY KEY, " FIELDS ");"
#define POOL_WITH_REF                                                                              \
  "CREATE VIRTUAL TABLE gun USING pool(name TEXT);"                                                \
  "CREATE VIRTUAL TABLE bullet USING pool(" FIELDS ", gun REF gun);" GUNS
#define PLAIN_WITH_KEY                                                                             \
  "CREATE TABLE gun(ref INTEGER PRIMARY KEY, name TEXT);"                                          \
  "CREATE TABLE bullet(ref INTEGER PRIMARY KEY, " FIELDS ", gun INTEGER REFERENCES gun);"          \
  "CREATE INDEX by_gun ON bullet(gun);" GUNS

#define SPAWN(count, born)                                                                         \
  "INSERT INTO bullet(x, y, speed, born) SELECT n * 0.5, 1.5, 2.5, " born                          \
  " FROM numbers LIMIT " #count ";"
#define OLD SPAWN(10000, "0")
#define OLD_WITH_GUNS                                                                              \
  "INSERT INTO bullet(x, y, speed, born, gun) SELECT n * 0.5, 1.5, 2.5, n, gun.ref"                \
  " FROM numbers CROSS JOIN gun LIMIT 10000;"
#define KEEP(query) "INSERT INTO kept " query " LIMIT 1000;"
#define KEEP_NUMBERS KEEP("SELECT n FROM numbers")
#define KEEP_BULLETS KEEP("SELECT ref FROM bullet ORDER BY ref DESC")
#define FREE_SLOTS KEEP_BULLETS "DELETE FROM bullet WHERE ref IN kept;"

#define ADD "SELECT pool_add('bullet', 'x', 0.5, 'born', ?1)"
#define INSERT "INSERT INTO bullet(x, born) VALUES(0.5, ?1)"
#define REMOVE "SELECT pool_remove(?1)"
#define DELETE "DELETE FROM bullet WHERE ref = ?1"
#define OTHER_WRITE "; INSERT INTO log VALUES(?1)"

/* Frame number ?1 spawns 1,000 bullets, and despawns those of LIFE frames ago. */
#define DESPAWN(life) "DELETE FROM bullet WHERE born <= ?1 - " #life ";"
#define FRAME(life) SPAWN(1000, "?1") DESPAWN(life)
#define FRAMES KEEP("SELECT n FROM numbers WHERE n <= 3")
#define TEN_FRAMES_OLD SPAWN(10000, "(n - 1) / 1000 - 9")
#define ONE_FRAME_OLD SPAWN(1000, "0")

/* The same frame, with every bullet in a list. The list's holder is kept in `log`. */
#define ENLIST(born)                                                                               \
  "INSERT INTO copyext_run SELECT pool_insert((SELECT n FROM log), 'bullets', ref) FROM bullet"    \
  " WHERE " born ";"
#define WORLD(kind)                                                                                \
  "CREATE VIRTUAL TABLE world USING pool(bullets " kind " bullet[] ON REMOVE DROP);"               \
  "INSERT INTO log SELECT pool_add('world');" ENLIST("1")
#define FRAME_WITH_LIST SPAWN(1000, "?1") ENLIST("born = ?1") DESPAWN(10)
#define FRAME_OF_CALLS                                                                             \
  "INSERT INTO copyext_run SELECT pool_insert((SELECT n FROM log), 'bullets',"                     \
  " pool_add('bullet', 'x', n * 0.5, 'y', 1.5, 'speed', 2.5, 'born', ?1))"                         \
  " FROM numbers LIMIT 1000;" DESPAWN(10)

typedef struct Comparison {
  const char *name;
  double target;        /* or 0 */
  const char *setup[2]; /* for the subject, and for its peer */
  const char *sql[2];   /* runs for each row of `kept`, as ?1 */
  int units;            /* in one run of `sql`; 0 for one */
} Comparison;

static const Comparison comparisons[] = {
    {"pool_add", 3.5, {POOL OLD KEEP_NUMBERS, PLAIN OLD KEEP_NUMBERS}, {ADD, INSERT}},
    {"pool_add, into a free slot", 3.5, {POOL OLD FREE_SLOTS, PLAIN OLD FREE_SLOTS}, {ADD, INSERT}},
    {"pool_add, then an INSERT into another table",
     0,
     {POOL OLD KEEP_NUMBERS, PLAIN OLD KEEP_NUMBERS},
     {ADD OTHER_WRITE, INSERT OTHER_WRITE}},
    {"pool_remove", 3.5, {POOL OLD KEEP_BULLETS, PLAIN OLD KEEP_BULLETS}, {REMOVE, DELETE}},
    {"pool_add, with a ref",
     3.5,
     {POOL_WITH_REF OLD_WITH_GUNS KEEP("SELECT gun FROM bullet"),
      PLAIN_WITH_KEY OLD_WITH_GUNS KEEP("SELECT gun FROM bullet NOT INDEXED")},
     {"SELECT pool_add('bullet', 'x', 0.5, 'gun', ?1)",
      "INSERT INTO bullet(x, gun) VALUES(0.5, ?1)"}},
    {"pool_remove, with a ref",
     3.5,
     {POOL_WITH_REF OLD_WITH_GUNS KEEP_BULLETS, PLAIN_WITH_KEY OLD_WITH_GUNS KEEP_BULLETS},
     {REMOVE, DELETE}},
    {"a frame, 1000 alive",
     6,
     {POOL ONE_FRAME_OLD FRAMES, PLAIN ONE_FRAME_OLD FRAMES},
     {FRAME(1), FRAME(1)},
     BATCH},
    {"a frame, 10000 alive",
     6,
     {POOL TEN_FRAMES_OLD FRAMES, PLAIN TEN_FRAMES_OLD FRAMES},
     {FRAME(10), FRAME(10)},
     BATCH},
    {"that frame with a REF list, against none",
     2,
     {POOL TEN_FRAMES_OLD WORLD("REF") FRAMES, POOL TEN_FRAMES_OLD FRAMES},
     {FRAME_WITH_LIST, FRAME(10)},
     BATCH},
    {"that frame with a WEAK list, against none",
     2,
     {POOL TEN_FRAMES_OLD WORLD("WEAK") FRAMES, POOL TEN_FRAMES_OLD FRAMES},
     {FRAME_WITH_LIST, FRAME(10)},
     BATCH},
    {"the same by pool_insert of pool_add, against none",
     2,
     {POOL TEN_FRAMES_OLD WORLD("WEAK") FRAMES, POOL TEN_FRAMES_OLD FRAMES},
     {FRAME_OF_CALLS, FRAME(10)},
     BATCH}};

static int read_kept(sqlite3 *db, i64 *keys) {
  sqlite3_stmt *stmt = prepare(db, "SELECT key FROM kept");
  int count = 0;
  while (count < BATCH && step(stmt))
    keys[count++] = sqlite3_column_int64(stmt, 0);
  sqlite3_finalize(stmt);
  return count;
}

/* The subject of a comparison, or its peer. */
typedef struct Side {
  Script script;
  i64 keys[BATCH];
  int key_count;
  double cost;  /* of one unit, in the best round */
  i64 checksum; /* describes the bullets that a round leaves */
} Side;

static void side_open(Side *side, const char *setup, const char *sql, Storage storage) {
  sqlite3 *db = database_open(storage, NULL);
  run(db, tables, 0);
  run(db, setup, 0);
  *side = (Side){{db, sql}};
  side->key_count = read_kept(db, side->keys);
}

static void side_run_round(Side *side, int units) {
  run(side->script.db, "BEGIN", 0);
  /* The first run takes the write lock and, in a frame, leaves free slots as all frames do. */
  script_run(&side->script, side->keys[0]);
  double start = now();
  for (int i = 1; i < side->key_count; i++)
    script_run(&side->script, side->keys[i]);
  keep_least(&side->cost, (now() - start) / (side->key_count - 1) / units);
  side->checksum = run(side->script.db, "SELECT count(*) + total(x) FROM bullet; ROLLBACK", 0);
}

/* The sides take turns, so that a slow spell of the machine falls on both. */
static void print_comparison(const Comparison *comparison, Storage storage) {
  Side sides[2];
  for (int i = 0; i < 2; i++)
    side_open(&sides[i], comparison->setup[i], comparison->sql[i], storage);
  for (int i = 0; i < 2 * (settings.runs ? settings.runs : ROUNDS); i++)
    side_run_round(&sides[i % 2], comparison->units ? comparison->units : 1);
  if (sides[0].checksum != sides[1].checksum) die("%s: the results differ", comparison->name);
  printf("| %s | %s | %.0f | %.0f |", comparison->name, storage_names[storage], sides[0].cost,
         sides[1].cost);
  print_at_most(sides[0].cost / sides[1].cost, comparison->target);
  printf("\n");
  for (int i = 0; i < 2; i++) {
    sqlite3 *db = sides[i].script.db;
    script_clear(&sides[i].script);
    database_close(db);
  }
}

void measure_writes(void) {
  printf("\nWrites in a transaction, in %s a call, or a bullet of a frame:\n\n"
         "| Operation | Storage | Pool | Peer | Ratio |\n|---|---|--:|--:|---|\n",
         clock_unit());
  for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
    if (!is_chosen(settings.storage, storage_names[storage])) continue;
    for (int i = 0; i < COUNT_OF(comparisons); i++)
      print_comparison(&comparisons[i], storage);
  }
}
