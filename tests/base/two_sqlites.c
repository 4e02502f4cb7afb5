/*
** Loads copyext into two copies of SQLite in one process, and prints what comes of each step.
** Usage: two_sqlites EXTENSION SCRATCH_FILE
*/
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include <dlfcn.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUTINE(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static void *open_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) exit(puts(dlerror()));
  return library;
}

/* The loader takes a file under another name for another library. */
static void *open_copy_of(void *library, const char *path) {
  Dl_info found;
  if (!dladdr(dlsym(library, "sqlite3_open"), &found)) exit(1);
  FILE *from = fopen(found.dli_fname, "rb"), *to = fopen(path, "wb");
  if (!from || !to) exit(1);
  for (int byte; (byte = getc(from)) != EOF;)
    putc(byte, to);
  fclose(from);
  fclose(to);
  return open_library(path);
}

static int print_row(void *name, int count, char **values, char **columns) {
  return printf("%s: %s\n", (const char *)name, values[0]) < 0;
}

static void add_object(void *library, sqlite3 *db, char *name) {
  ROUTINE(library, sqlite3_exec)
  (db, "CREATE VIRTUAL TABLE IF NOT EXISTS p USING pool(a); SELECT ref_slot(pool_add('p'))",
   print_row, name, NULL);
}

static sqlite3 *connect_with(void *library, const char *extension, char *name) {
  sqlite3 *db;
  char *error = NULL;
  ROUTINE(library, sqlite3_open)(":memory:", &db);
  ROUTINE(library, sqlite3_enable_load_extension)(db, 1);
  if (ROUTINE(library, sqlite3_load_extension)(db, extension, NULL, &error) == SQLITE_OK) {
    add_object(library, db, name);
  } else {
    printf("%s: %s\n", name, error);
  }
  ROUTINE(library, sqlite3_free)(error);
  return db;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  void *first = open_library("libsqlite3.so.0"), *second = open_copy_of(first, argv[2]);
  sqlite3 *db = connect_with(first, argv[1], "first");
  ROUTINE(second, sqlite3_close)(connect_with(second, argv[1], "second"));
  add_object(first, db, "first");
  ROUTINE(first, sqlite3_close)(db);
  ROUTINE(second, sqlite3_close)(connect_with(second, argv[1], "second"));
  return 0;
}
