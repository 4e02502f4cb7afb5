#define _POSIX_C_SOURCE 200809L /* NOLINT: for strndup */
#include "fuzz.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "copyext.h"

enum { LONGEST_FILE = 1 << 16, LONGEST_VALUE = 100000, MOST_OPERATIONS = 512 };

static sqlite3 *world;
static sqlite3_stmt *find_named;
static char operations_text[LONGEST_FILE];
static const char *operations[MOST_OPERATIONS];
static unsigned operation_count;

void fuzz_require(sqlite3 *db, bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "FINDING: %s (last message: %s)\n", what, sqlite3_errmsg(db));
  abort();
}

static void read_file(const char *path, char text[LONGEST_FILE]) {
  FILE *file = fopen(path, "r");
  fuzz_require(world, file, "run from the top of the project");
  text[fread(text, 1, LONGEST_FILE - 1, file)] = 0;
  fuzz_require(world, feof(file) && fclose(file) == 0, path);
}

static void bind_parameters(sqlite3_stmt *stmt, const char *input) {
  for (int i = sqlite3_bind_parameter_count(stmt); i > 0; i--) {
    const char *name = sqlite3_bind_parameter_name(stmt, i);
    sqlite3_bind_text(find_named, 1, name ? name + 1 : "", -1, SQLITE_TRANSIENT);
    if (sqlite3_step(find_named) == SQLITE_ROW) {
      sqlite3_bind_value(stmt, i, sqlite3_column_value(find_named, 0));
    } else {
      sqlite3_bind_text(stmt, i, input, -1, SQLITE_STATIC);
    }
    sqlite3_reset(find_named);
  }
}

/* Moves *SQL past the statement. */
static int run_next(sqlite3 *db, const char **sql, const char *input) {
  sqlite3_stmt *stmt;
  int rc = sqlite3_prepare_v2(db, *sql, -1, &stmt, sql);
  if (!stmt) return rc;
  bind_parameters(stmt, input);
  while (sqlite3_step(stmt) == SQLITE_ROW)
    continue;
  rc = sqlite3_finalize(stmt);
  fuzz_require(db, rc != SQLITE_INTERNAL && rc != SQLITE_MISUSE, "an internal error");
  return rc;
}

int fuzz_run(sqlite3 *db, const char *sql, const char *input) {
  return run_next(db, &sql, input);
}

typedef struct Image {
  unsigned char *bytes;
  sqlite3_int64 size;
} Image;

static Image image_of(sqlite3 *db, const char *schema) {
  Image image;
  image.bytes = sqlite3_serialize(db, schema, &image.size, 0);
  return image;
}

static void require_unchanged(sqlite3 *db, const char *schema, Image before) {
  Image after = image_of(db, schema);
  fuzz_require(db, before.size == after.size && !memcmp(before.bytes, after.bytes, after.size),
               "a failed statement changed the database");
  sqlite3_free(after.bytes);
}

bool fuzz_try(sqlite3 *db, const char *sql, const char *input) {
  bool was_in_transaction = !sqlite3_get_autocommit(db);
  Image first = image_of(db, "main"), second = image_of(db, "other");
  int rc = fuzz_run(db, sql, input);
  fuzz_require(db, rc != SQLITE_CORRUPT && rc != SQLITE_NOMEM, "the wrong error for bad input");
  if (rc != SQLITE_OK) {
    fuzz_require(db, was_in_transaction == !sqlite3_get_autocommit(db), "the transaction ended");
    require_unchanged(db, "main", first);
    require_unchanged(db, "other", second);
  }
  sqlite3_free(first.bytes);
  sqlite3_free(second.bytes);
  return rc == SQLITE_OK;
}

void fuzz_require_no_rows(sqlite3 *db, const char *sql, const char *input) {
  sqlite3_stmt *stmt;
  fuzz_require(db, sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) == SQLITE_OK, sql);
  bind_parameters(stmt, input);
  fuzz_require(db, sqlite3_step(stmt) == SQLITE_DONE, sql);
  sqlite3_finalize(stmt);
}

static int require_readable(void *db, int count, char **values, char **names) {
  fuzz_require(db, fuzz_run(db, values[0], NULL) == SQLITE_OK, values[0]);
  return 0;
}

static int require_ok(void *db, int count, char **values, char **names) {
  fuzz_require(db, strcmp(values[0], "ok") == 0, values[0]);
  return 0;
}

void fuzz_require_sound(sqlite3 *db) {
  fuzz_require(db, fuzz_run(db, "COMMIT", NULL) == SQLITE_OK, "COMMIT failed");
  sqlite3 *other = fuzz_reopen(db);
  int rc = sqlite3_exec(other,
                        "SELECT format('SELECT * FROM \"%w\"', name) FROM sqlite_schema"
                        " WHERE type = 'table' AND rootpage = 0",
                        require_readable, other, NULL);
  if (rc == SQLITE_OK) rc = sqlite3_exec(other, "SELECT copyext_check()", require_ok, other, NULL);
  fuzz_require(other, rc == SQLITE_OK, "the database cannot be checked");
  fuzz_close(other);
}

void fuzz_operate(sqlite3 *db, unsigned number) {
  const char *sql = operations[number % operation_count];
  while (*sql && run_next(db, &sql, NULL) == SQLITE_OK)
    continue;
}

sqlite3 *fuzz_reopen(sqlite3 *db) {
  sqlite3 *copy;
  sqlite3_int64 size;
  unsigned char *image = sqlite3_serialize(db, "main", &size, 0);
  int rc = sqlite3_open(":memory:", &copy);
  if (rc == SQLITE_OK) {
    rc = sqlite3_deserialize(copy, "main", image, size, size,
                             SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
  }
  fuzz_require(copy, rc == SQLITE_OK, "cannot open a copy");
  /* Else a DEFAULT of zeroblob(1e9) would count as running out of memory. */
  sqlite3_limit(copy, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
  return copy;
}

void fuzz_begin(sqlite3 *db) {
  int rc = sqlite3_exec(db,
                        "ATTACH ':memory:' AS other; PRAGMA other.page_size = 512;"
                        "PRAGMA other.user_version = 0; BEGIN",
                        NULL, NULL, NULL);
  fuzz_require(db, rc == SQLITE_OK, "cannot begin");
}

void fuzz_close(sqlite3 *db) {
  fuzz_require(db, sqlite3_close(db) == SQLITE_OK, "a statement was left open");
}

/* Blank lines part the operations, and the file's heading comes before the first. */
static void read_operations(void) {
  read_file("tests/support/world/operations.sql", operations_text);
  for (char *gap = operations_text; (gap = strstr(gap, "\n\n")) != NULL;) {
    fuzz_require(world, operation_count < MOST_OPERATIONS, "too many operations");
    *gap = 0;
    operations[operation_count++] = gap += 2;
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  static char script[LONGEST_FILE];
  sqlite3_auto_extension((void (*)(void))sqlite3_copyext_init);
  read_file(FUZZ_DATABASE, script);
  read_operations();
  int rc = sqlite3_open(":memory:", &world);
  if (rc == SQLITE_OK) rc = sqlite3_exec(world, "PRAGMA page_size = 1024", NULL, NULL, NULL);
  if (rc == SQLITE_OK) rc = sqlite3_exec(world, script, NULL, NULL, NULL);
  if (rc == SQLITE_OK) {
    rc = sqlite3_prepare_v2(world, "SELECT ref FROM named WHERE name = ?1", -1, &find_named, NULL);
  }
  fuzz_require(world, rc == SQLITE_OK, "cannot build the world");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0 || data[0] == 0) return 0;
  char *input = strndup((const char *)data, size);
  sqlite3 *db = fuzz_reopen(world);
  fuzz_begin(db);
  fuzz_one(db, input);
  fuzz_close(db);
  free(input);
  return 0;
}
