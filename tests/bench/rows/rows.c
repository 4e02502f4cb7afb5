/*
** Rows of ordinary tables, by copyext and by hand-written SQL, as ratios from one run. Both must
** leave the same rows. Times are the processor's, the best of a few runs.
*/
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../pools/bench.h"

Settings settings;

enum { ROUNDS = 3, SMALL_COPIES = 2000, UNRELATED_TABLES = 3000 };

static const char indexes[] =
    "CREATE INDEX a ON label(project_id); CREATE INDEX b ON board(project_id);"
    "CREATE INDEX c ON card(board_id); CREATE INDEX d ON card(label_id);"
    "CREATE INDEX e ON card(after_id)";

#define DIGEST(schema)                                                                             \
  "SELECT (SELECT count(*) + total(id * project_id % 9973) FROM " schema ".board)"                 \
  " + (SELECT count(*) + total(id * project_id % 9973) FROM " schema ".label)"                     \
  " + (SELECT count(*) + total((id * board_id + 3 * label_id + 5 * id * after_id + points"         \
  " + length(title)) % 9973) FROM " schema ".card)"

typedef struct Job {
  const char *name;
  double target;
  const char *setup, *by_hand, *by_copyext, *digest;
} Job;

#define NUMBERED(table)                                                                            \
  "SELECT id, (SELECT max(id) FROM " table ") + row_number() OVER (ORDER BY id)"
#define BOARDS "(SELECT id FROM main.board WHERE project_id = 1)"

#define DELETES                                                                                    \
  "DELETE FROM card WHERE board_id IN " BOARDS "; DELETE FROM board WHERE project_id = 1;"         \
  "DELETE FROM label WHERE project_id = 1; DELETE FROM project WHERE id = 1"
#define REMOVAL "SELECT deep_remove_rows('{\"project\": 1}')"
#define SCATTERED(id) "3 * n + (" id " - 1) % n * 2 + (" id " - 1) / n"

static const Job jobs[] = {
    {"copy", 1.3,
     "CREATE TEMP TABLE labels(old INTEGER PRIMARY KEY, new INTEGER);"
     "CREATE TEMP TABLE boards(old INTEGER PRIMARY KEY, new INTEGER);"
     "CREATE TEMP TABLE cards(old INTEGER PRIMARY KEY, new INTEGER)",
     "INSERT INTO project SELECT 3, name FROM project WHERE id = 1;"
     "INSERT INTO labels " NUMBERED(
         "label") " FROM label WHERE project_id = 1;"
                  "INSERT INTO boards " NUMBERED(
                      "board") " FROM board WHERE project_id = 1;"
                               "INSERT INTO cards " NUMBERED(
                                   "card") " FROM card WHERE board_id IN (SELECT old FROM boards);"
                                           "INSERT INTO label SELECT new, 3, name FROM labels "
                                           "CROSS JOIN label ON id = old;"
                                           "INSERT INTO board SELECT new, 3, name FROM boards "
                                           "CROSS JOIN board ON id = old;"
                                           "INSERT INTO card SELECT m.new, b.new, coalesce(l.new, "
                                           "label_id), coalesce(a.new, after_id),"
                                           " title, points FROM cards m CROSS JOIN card ON id = "
                                           "m.old"
                                           " CROSS JOIN boards b ON b.old = board_id LEFT JOIN "
                                           "labels l ON l.old = label_id"
                                           " LEFT JOIN cards a ON a.old = after_id",
     "SELECT deep_copy_row('project', 1)", DIGEST("main")},
    {"subset", 2,
     "ATTACH ':memory:' AS small;"
     "SELECT deep_copy_rows('{}', '{\"into\": \"small\"}')",
     "INSERT INTO small.project SELECT * FROM main.project WHERE id = 1;"
     "INSERT INTO small.label SELECT * FROM main.label WHERE project_id = 1;"
     "INSERT INTO small.board SELECT * FROM main.board WHERE project_id = 1;"
     "INSERT INTO small.card SELECT * FROM main.card WHERE board_id IN " BOARDS,
     "SELECT deep_copy_rows('{\"project\": 1}', '{\"into\": \"small\", \"keys\": \"same\"}')",
     DIGEST("small")},
    {"removal", 2, "", DELETES, REMOVAL, DIGEST("main")},
    /* The cards of the two projects take turns, so no two rowids of one are next to each other. */
    {"scattered", 2,
     "UPDATE card SET id = " SCATTERED("id") ", after_id = " SCATTERED(
         "after_id") " FROM (SELECT count(*) / 2 AS n FROM card); VACUUM",
     DELETES, REMOVAL, DIGEST("main")}};

static sqlite3 *cards_open(Storage storage, int cards, bool is_indexed) {
  sqlite3 *db = database_open(storage, NULL);
  shape_run(&(Shape){"cards"}, "tables", db, cards);
  if (is_indexed) run(db, indexes, 0);
  return db;
}

/* Lowers *BEST to the time of CALLS runs of SQL, which are then undone. Returns their DIGEST. */
static i64 time_script(sqlite3 *db, Script *script, int calls, const char *digest, double *best) {
  run(db, "BEGIN", 0);
  double start = now();
  for (int i = 0; i < calls; i++)
    script_run(script, i + 1);
  keep_least(best, (now() - start) / calls);
  i64 result = run(db, digest, 0);
  run(db, "ROLLBACK", 0);
  return result;
}

static void compare_times(sqlite3 *db, const Job *job, int calls, double unit) {
  Script by_hand = {db, job->by_hand}, by_copyext = {db, job->by_copyext};
  double hand = 0, ours = 0;
  for (int round = 0; round < settings.runs; round++) {
    if (time_script(db, &by_hand, calls, job->digest, &hand) !=
        time_script(db, &by_copyext, calls, job->digest, &ours))
      die("%s: copyext and the hand-written SQL disagree", job->name);
  }
  printf(" %.1f | %.1f |", ours / unit, hand / unit);
  print_at_most(ours / hand, job->target);
  printf("\n");
  fflush(stdout);
  script_clear(&by_hand);
  script_clear(&by_copyext);
}

/* With foreign keys on and no index, the hand-written SQL is quadratic, so that is left out. */
static void measure_large_job(const Job *job) {
  for (int i = 0; i < settings.size_count; i++) {
    for (int kind = 0; kind < 3; kind++) {
      bool is_indexed = kind < 2, is_enforced = kind == 1;
      sqlite3 *db = cards_open(IN_MEMORY, settings.sizes[i], is_indexed);
      run(db, job->setup, 0);
      if (is_enforced) run(db, "PRAGMA foreign_keys = ON", 0);
      printf("| %s | %d | %s | %s |", job->name, settings.sizes[i], is_indexed ? "yes" : "no",
             is_enforced ? "on" : "off");
      compare_times(db, job, 1, 1e6);
      database_close(db);
    }
  }
}

static void measure_small_copies(int unrelated) {
  static const Job job = {
      "small copy",
      4,
      "CREATE TABLE invoice(id INTEGER PRIMARY KEY, customer TEXT, total REAL);"
      "CREATE TABLE line(id INTEGER PRIMARY KEY, item TEXT, amount INTEGER,"
      " invoice_id INTEGER REFERENCES invoice ON DELETE CASCADE);"
      "CREATE INDEX by_invoice ON line(invoice_id);"
      "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT ?1)"
      " INSERT INTO invoice SELECT i, 'customer ' || i, i / 4.0 FROM n;"
      "INSERT INTO line SELECT NULL, 'item ' || column1, column1, id FROM invoice"
      " CROSS JOIN (VALUES(1), (2), (3))",
      "SAVEPOINT copy; INSERT INTO invoice SELECT NULL, customer, total FROM invoice WHERE id = ?1;"
      "INSERT INTO line SELECT NULL, item, amount, (SELECT max(id) FROM invoice) FROM line"
      " WHERE invoice_id = ?1; RELEASE copy",
      "SELECT deep_copy_row('invoice', ?1)",
      "SELECT count(*) + total(id * invoice_id * amount % 9973) FROM line"};
  sqlite3 *db = database_open(IN_MEMORY, NULL);
  run(db, job.setup, SMALL_COPIES);
  for (int i = 0; i < unrelated; i++) {
    char *sql =
        sqlite3_mprintf("CREATE TABLE t%d(id INTEGER PRIMARY KEY, up REFERENCES t%d)", i, i / 2);
    run(db, sql, 0);
    sqlite3_free(sql);
  }
  printf("| %d |", unrelated);
  compare_times(db, &job, SMALL_COPIES, 1e3);
  database_close(db);
}

/* The most bytes that SQLite and copyext hold during SQL, beyond those that they held before. */
static i64 peak_memory(sqlite3 *db, const char *sql) {
  run(db, "PRAGMA cache_size = 50; PRAGMA small.cache_size = 50; BEGIN", 0);
  i64 before = sqlite3_memory_used();
  sqlite3_memory_highwater(true);
  run(db, sql, 0);
  i64 peak = sqlite3_memory_highwater(false) - before;
  run(db, "ROLLBACK; SELECT deep_copy_rows('{}')", 0); /* which frees the last copy_map */
  return peak;
}

static void measure_row_memory(int cards, int value_size) {
  enum { TARGET_BYTES_A_ROW = 100, FIXED_BYTES = 1 << 20 };
  static const Job plan = {"plan", .by_copyext = "SELECT * FROM copy_row_plan('project', 1)"};
  sqlite3 *db = cards_open(IN_WAL_FILE, cards, true);
  if (value_size > 0)
    run(db, "UPDATE card SET title = randomblob(?1) WHERE board_id IN " BOARDS, value_size);
  run(db, "PRAGMA temp_store = FILE", 0); /* before ATTACH, or `small` would be in memory */
  run(db, "ATTACH '' AS small; SELECT deep_copy_rows('{}', '{\"into\": \"small\"}')", 0);
  for (int i = 0; i <= COUNT_OF(jobs); i++) {
    const Job *job = i < COUNT_OF(jobs) ? &jobs[i] : &plan;
    if (!is_chosen(settings.shape, job->name) || strcmp(job->name, "scattered") == 0) continue;
    double peak = (double)peak_memory(db, job->by_copyext);
    printf("| %s | %d | %d | %.1f |", job->name, cards, value_size, peak / 1e6);
    print_at_most((peak > FIXED_BYTES ? peak - FIXED_BYTES : 0) / cards, TARGET_BYTES_A_ROW);
    printf("\n");
  }
  database_close(db);
}

static void measure_growth(const char *name, const char *setup, const char *call) {
  double times[2] = {0};
  for (int i = 0; i < COUNT_OF(times); i++) {
    int cards = i == 0 ? settings.sizes[0] / 10 : settings.sizes[0];
    sqlite3 *db = cards_open(IN_MEMORY, cards, false);
    run(db, setup, cards);
    run(db, "PRAGMA foreign_keys = ON", 0);
    Script script = {db, call};
    for (int round = 0; round < settings.runs; round++)
      time_script(db, &script, 1, "", &times[i]);
    script_clear(&script);
    database_close(db);
  }
  printf("| %s | %.1f |\n", name, times[1] / times[0]);
}

#define COPY_WITH(options) "SELECT deep_copy_rows('{\"project\": 1}', '" options "')"

static void measure_all_growth(void) {
  printf("\n| No index, `foreign_keys` on | Time for %d cards / for a tenth |\n|---|--:|\n",
         settings.sizes[0]);
  measure_growth("a project", "", COPY_WITH("{}"));
  measure_growth("one chain of cards", "UPDATE card SET after_id = id % ?1 + 1 WHERE id <= ?1",
                 "SELECT deep_copy_row('card', 1, '{\"follow\": [\"card.after_id\"]}')");
  measure_growth("`random`", "", COPY_WITH("{\"columns\": {\"card.title\": \"random\"}}"));
  measure_growth(
      "`sql`", "",
      COPY_WITH("{\"columns\": {\"card.title\": {\"sql\": \"copy_of(''card'', id)\"}}}"));
  measure_growth("`next` by board", "",
                 COPY_WITH("{\"columns\": {\"card.points\": {\"next\": [\"board_id\"]}}}"));
  measure_growth("`match`", "", COPY_WITH("{\"match\": {\"card\": [\"title\"]}}"));
  measure_growth("keys in JSON", "UPDATE card SET title = json_array(after_id, id)",
                 COPY_WITH("{\"references\": {\"from\": \"card.title\", \"path\": \"$[*]\","
                           " \"to\": \"card.id\"}}"));
  measure_growth("`row_walk`", "", "SELECT count(*) FROM row_walk('{\"project\": 1}')");
}

int main(int argc, char **argv) {
  if (argc < 4) die("usage: bench-rows EXTENSION SOURCES SCRATCH [MEASURE [JOB [CARDS]]]");
  settings = (Settings){argv[1],
                        argv[2],
                        argv[3],
                        .measure = argc > 4 ? argv[4] : NULL,
                        .shape = argc > 5 ? argv[5] : NULL,
                        .sizes = {argc > 6 ? (int)strtol(argv[6], NULL, 10) : 100000, 1000000},
                        .size_count = argc > 6 ? 1 : 2,
                        .runs = ROUNDS,
                        .clock = PROCESSOR_TIME};
  if (is_chosen(settings.measure, "large")) {
    printf("\n| Job | Cards | Indexed | `foreign_keys` | copyext, ms | SQL, ms | Ratio |\n"
           "|---|--:|---|---|--:|--:|--:|\n");
    for (const Job *job = jobs; job < jobs + COUNT_OF(jobs); job++) {
      if (is_chosen(settings.shape, job->name)) measure_large_job(job);
    }
  }
  if (is_chosen(settings.measure, "small")) {
    printf("\n| Unrelated tables | Copy of 4 rows, µs | SQL, µs | Ratio |\n|--:|--:|--:|--:|\n");
    measure_small_copies(0);
    measure_small_copies(UNRELATED_TABLES);
  }
  if (is_chosen(settings.measure, "memory")) {
    printf("\n| Job | Cards | BLOB in each | Peak, MB | Bytes a card, beyond 1 MB |\n"
           "|---|--:|--:|--:|--:|\n");
    measure_row_memory(largest_size(), 0);
    measure_row_memory(settings.sizes[0], 10000);
  }
  if (is_chosen(settings.measure, "growth")) measure_all_growth();
  printf("\n%d targets missed\n", misses());
  return 0;
}
