#include "base/statements.h"

#include <stdarg.h>

#include "base/memory.h"

enum { CACHE_BUCKETS = 256, CACHE_KEEPS = 1000 };

typedef struct CachedStatement {
  struct CachedStatement *next;
  sqlite3_stmt *stmt;
  Sql sql;           /* of a shaped statement, only its owner */
  SqlWriter *writer; /* NULL unless shaped */
  char shape[];
} CachedStatement;

struct Statements {
  Connection *connection;
  Statements *next;
  int count;
  CachedStatement *buckets[CACHE_BUCKETS];
};

static void cache_empty(Statements *cache, bool busy_too) {
  for (int i = 0; i < CACHE_BUCKETS; i++) {
    for (CachedStatement **link = &cache->buckets[i]; *link;) {
      CachedStatement *entry = *link;
      if (!busy_too && sqlite3_stmt_busy(entry->stmt)) {
        link = &entry->next;
        continue;
      }
      *link = entry->next;
      cache->count--;
      sqlite3_finalize(entry->stmt);
      sqlite3_free(entry);
    }
  }
}

int statements_new(Connection *connection, Statements **cache) {
  *cache = memory_zeroed(1, sizeof **cache);
  if (!*cache) return SQLITE_NOMEM;
  (*cache)->connection = connection;
  (*cache)->next = connection->caches;
  connection->caches = *cache;
  return SQLITE_OK;
}

void statements_free(Statements *cache) {
  if (!cache) return;
  Statements **link = &cache->connection->caches;
  while (*link != cache)
    link = &(*link)->next;
  *link = cache->next;
  cache_empty(cache, true);
  sqlite3_free(cache);
}

Connection *statements_connection(const Statements *cache) {
  return cache->connection;
}

void statements_trim(Connection *connection) {
  for (Statements *cache = connection->caches; cache; cache = cache->next) {
    if (cache->count > (connection->anchored ? CACHE_KEEPS : 0)) cache_empty(cache, false);
  }
}

/*
** sqlite3_close refuses while any statement exists, and the only warning it gives an extension is
** that it first disconnects every virtual table that no statement uses. copyext_anchor is such a
** table: it is connected whenever a cache holds anything, and never read.
*/
typedef struct Anchor {
  sqlite3_vtab base;
  Connection *connection;
} Anchor;

static int anchor_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                          sqlite3_vtab **vtab, char **error) {
  TRY(sqlite3_declare_vtab(db, "CREATE TABLE x(unused)"));
  Anchor *anchor = memory_zeroed(1, sizeof *anchor);
  if (!anchor) return SQLITE_NOMEM;
  anchor->connection = connection;
  anchor->connection->anchored = true;
  *vtab = &anchor->base;
  return SQLITE_OK;
}

static int anchor_disconnect(sqlite3_vtab *vtab) {
  Connection *connection = ((Anchor *)vtab)->connection;
  sqlite3_free(vtab);
  connection->anchored = false;
  statements_trim(connection);
  return SQLITE_OK;
}

static int anchor_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return SQLITE_OK;
}

static int anchor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  vtab->zErrMsg = sqlite3_mprintf("copyext_anchor is internal to copyext");
  return SQLITE_ERROR;
}

int statements_register(Connection *connection, void (*release)(void *)) {
  static const sqlite3_module module = {.xConnect = anchor_connect,
                                        .xDisconnect = anchor_disconnect,
                                        .xBestIndex = anchor_best_index,
                                        .xOpen = anchor_open};
  return sqlite3_create_module_v2(connection->db, "copyext_anchor", &module, connection, release);
}

/* Takes over SQL, which is NULL if there was no memory for it. */
static int prepare_text(Connection *connection, char *sql, unsigned flags, sqlite3_stmt **stmt) {
  *stmt = NULL;
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v3(connection->db, sql, -1, flags, stmt, NULL);
  if (rc != SQLITE_OK) error_from_sqlite(connection, rc);
  sqlite3_free(sql);
  return rc;
}

static int anchor_drop(Connection *connection) {
  if (connection->anchored) return SQLITE_OK;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "SELECT 1 FROM main.copyext_anchor");
  sqlite3_finalize(stmt);
  return rc;
}

static char *cache_text(const Sql *sql, SqlWriter *writer, const char *shape) {
  const char *const *part = sql->parts;
  if (!writer) return sqlite3_mprintf(part[0], part[1], part[2], part[3], part[4]);
  sqlite3_str *text = sqlite3_str_new(NULL);
  writer(text, part[0], shape);
  return sqlite3_str_finish(text);
}

static int cache_add(Statements *cache, CachedStatement **bucket, const Sql *sql, SqlWriter *writer,
                     const char *shape, sqlite3_stmt **stmt) {
  Connection *connection = cache->connection;
  *stmt = NULL;
  TRY(anchor_drop(connection));
  size_t shape_size = strlen(shape) + 1;
  CachedStatement *entry = memory_zeroed(1, sizeof *entry + shape_size);
  if (!entry) return SQLITE_NOMEM;
  int rc =
      prepare_text(connection, cache_text(sql, writer, shape), SQLITE_PREPARE_PERSISTENT, stmt);
  if (rc != SQLITE_OK) {
    sqlite3_free(entry);
    return rc;
  }
  entry->stmt = *stmt;
  entry->sql = *sql;
  entry->writer = writer;
  memcpy(entry->shape, shape, shape_size);
  entry->next = *bucket;
  *bucket = entry;
  cache->count++;
  return SQLITE_OK;
}

static int cache_find(Statements *cache, const Sql *sql, SqlWriter *writer, const char *shape,
                      sqlite3_stmt **stmt) {
  uint64_t hash =
      (uintptr_t)sql->parts[0] + 3 * (uintptr_t)sql->parts[1] + 7 * (uintptr_t)sql->parts[2];
  for (const char *c = shape; *c; c++)
    hash = hash * 31 + (unsigned char)*c;
  CachedStatement **bucket = &cache->buckets[(hash * 0x9e3779b97f4a7c15U >> 32) % CACHE_BUCKETS];
  for (CachedStatement *entry = *bucket; entry; entry = entry->next) {
    if (memcmp(&entry->sql, sql, sizeof *sql) != 0 || entry->writer != writer) continue;
    if ((writer && strcmp(entry->shape, shape) != 0) || sqlite3_stmt_busy(entry->stmt)) continue;
    *stmt = entry->stmt;
    return SQLITE_OK;
  }
  return cache_add(cache, bucket, sql, writer, shape, stmt);
}

int statement_open(Statements *cache, const Sql *sql, sqlite3_stmt **stmt) {
  return cache_find(cache, sql, NULL, "", stmt);
}

int statement_open_shaped(Statements *cache, SqlWriter *writer, const void *owner,
                          const char *shape, sqlite3_stmt **stmt) {
  return cache_find(cache, SQL(owner), writer, shape, stmt);
}

int statement_step(Connection *connection, sqlite3_stmt *stmt, bool *row) {
  int rc = sqlite3_step(stmt);
  if (row) *row = rc == SQLITE_ROW;
  if (rc == SQLITE_ROW || rc == SQLITE_DONE) return SQLITE_OK;
  error_from_sqlite(connection, rc);
  int extended = sqlite3_extended_errcode(connection->db);
  return (extended & 0xff) == rc ? extended : rc;
}

bool statement_next(Connection *connection, sqlite3_stmt *stmt, int *rc) {
  bool row = false;
  if (*rc == SQLITE_OK) *rc = statement_step(connection, stmt, &row);
  return row;
}

int statement_close(sqlite3_stmt *stmt, int rc) {
  if (!stmt) return rc;
  sqlite3_reset(stmt);
  sqlite3_clear_bindings(stmt);
  return rc;
}

int statement_run(Statements *cache, const Sql *sql, const Ints *parameters, Ints *row) {
  sqlite3_stmt *stmt;
  if (row) *row = (Ints){{0}};
  TRY(statement_open(cache, sql, &stmt));
  for (int i = parameters ? sqlite3_bind_parameter_count(stmt) : 0; i > 0; i--) {
    sqlite3_bind_int64(stmt, i, parameters->at[i - 1]);
  }
  bool found;
  int rc = statement_step(cache->connection, stmt, &found);
  for (int i = found && row ? sqlite3_column_count(stmt) : 0; i > 0; i--) {
    row->at[i - 1] = sqlite3_column_int64(stmt, i - 1);
  }
  sqlite3_reset(stmt);
  return rc;
}

int statement_prepare(Connection *connection, sqlite3_stmt **stmt, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  return prepare_text(connection, sql, 0, stmt);
}

int statement_execute(Connection *connection, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_stmt *stmt;
  int rc = prepare_text(connection, sql, 0, &stmt);
  while (statement_next(connection, stmt, &rc))
    continue;
  sqlite3_finalize(stmt);
  return rc;
}
