#include "base/statements.h"

#include <stdarg.h>

#include "base/close_signal.h"
#include "base/memory.h"

enum { CACHE_FIRST_BUCKETS = 32, CACHE_KEEPS = 1000 };

/* What a statement is looked up by, along with its shape. Keys are compared with memcmp. */
typedef struct StatementKey {
  Sql sql;           /* zeroed if the statement is shaped */
  SqlWriter *writer; /* NULL unless it is shaped */
  const void *owner; /* for `writer` */
} StatementKey;

typedef struct CachedStatement {
  struct CachedStatement *next; /* in its bucket */
  sqlite3_stmt *stmt;
  uint32_t hash;
  StatementKey key;
  char shape[]; /* "" unless the statement is shaped */
} CachedStatement;

struct Statements {
  Connection *connection;
  sqlite3 *db;
  Statements *next; /* in Connection.caches */
  int count;
  int keeps;     /* with more statements than this, statements_trim empties the cache */
  uint32_t mask; /* the number of buckets, less one */
  CachedStatement **buckets;
};

static void cache_empty(Statements *cache, bool busy_too) {
  for (uint32_t i = 0; i <= cache->mask; i++) {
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

int statements_new_on(Connection *connection, sqlite3 *db, Statements **cache) {
  CachedStatement **buckets = memory_zeroed(CACHE_FIRST_BUCKETS, sizeof *buckets);
  *cache = buckets ? sqlite3_malloc64(sizeof **cache) : NULL;
  if (!*cache) {
    sqlite3_free(buckets);
    return SQLITE_NOMEM;
  }
  **cache = (Statements){connection,
                         db,
                         connection->caches,
                         .keeps = CACHE_KEEPS,
                         .mask = CACHE_FIRST_BUCKETS - 1,
                         .buckets = buckets};
  connection->caches = *cache;
  return SQLITE_OK;
}

int statements_new(Connection *connection, Statements **cache) {
  return statements_new_on(connection, connection->db, cache);
}

void statements_free(Statements *cache) {
  if (!cache) return;
  Statements **link = &cache->connection->caches;
  while (*link != cache)
    link = &(*link)->next;
  *link = cache->next;
  cache_empty(cache, true);
  sqlite3_free(cache->buckets);
  sqlite3_free(cache);
}

Connection *statements_connection(const Statements *cache) {
  return cache->connection;
}

void statements_keep_more(Statements *cache, int count) {
  cache->keeps += count;
}

void statements_forget_all(Connection *connection) {
  for (Statements *cache = connection->caches; cache; cache = cache->next)
    cache_empty(cache, false);
}

void statements_trim(Connection *connection) {
  assert(connection->depth == 0);
  if (!connection->has_close_signal) statements_forget_all(connection);
  if (!connection->has_full_cache) return;
  connection->has_full_cache = false;
  for (Statements *cache = connection->caches; cache; cache = cache->next) {
    if (cache->count > cache->keeps) cache_empty(cache, false);
  }
}

/* Takes over SQL, which is NULL if there was no memory for it. */
static int prepare_text(Connection *connection, sqlite3 *db, char *sql, unsigned flags,
                        sqlite3_stmt **stmt) {
  *stmt = NULL;
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v3(db, sql, -1, flags, stmt, NULL);
  if (rc != SQLITE_OK) error_from_sqlite(connection, rc);
  sqlite3_free(sql);
  return rc;
}

static char *cache_text(const CachedStatement *entry) {
  const char *const *part = entry->key.sql.parts;
  if (!entry->key.writer) return sqlite3_mprintf(part[0], part[1], part[2], part[3], part[4]);
  sqlite3_str *text = sqlite3_str_new(NULL);
  entry->key.writer(text, entry->key.owner, entry->shape);
  return sqlite3_str_finish(text);
}

static void cache_link(CachedStatement **buckets, uint32_t mask, CachedStatement *entry) {
  entry->next = buckets[entry->hash & mask];
  buckets[entry->hash & mask] = entry;
}

static int cache_grow(Statements *cache) {
  uint32_t mask = 4 * cache->mask + 3;
  CachedStatement **buckets = memory_zeroed((i64)mask + 1, sizeof *buckets);
  if (!buckets) return SQLITE_NOMEM;
  for (uint32_t i = 0; i <= cache->mask; i++) {
    for (CachedStatement *entry = cache->buckets[i], *next; entry; entry = next) {
      next = entry->next;
      cache_link(buckets, mask, entry);
    }
  }
  sqlite3_free(cache->buckets);
  cache->buckets = buckets;
  cache->mask = mask;
  return SQLITE_OK;
}

static int cache_add(Statements *cache, uint32_t hash, const StatementKey *key, const char *shape,
                     sqlite3_stmt **stmt) {
  Connection *connection = cache->connection;
  *stmt = NULL;
  TRY(close_signal_connect(connection));
  if ((uint32_t)cache->count > cache->mask / 4) TRY(cache_grow(cache));
  size_t shape_size = strlen(shape) + 1;
  CachedStatement *entry = sqlite3_malloc64(sizeof *entry + shape_size);
  if (!entry) return SQLITE_NOMEM;
  *entry = (CachedStatement){.hash = hash, .key = *key};
  memcpy(entry->shape, shape, shape_size);
  int rc = prepare_text(connection, cache->db, cache_text(entry), SQLITE_PREPARE_PERSISTENT, stmt);
  if (rc != SQLITE_OK) {
    sqlite3_free(entry);
    return rc;
  }
  entry->stmt = *stmt;
  cache_link(cache->buckets, cache->mask, entry);
  connection->has_full_cache |= ++cache->count > cache->keeps;
  return SQLITE_OK;
}

static int cache_find(Statements *cache, const StatementKey *key, const char *shape,
                      sqlite3_stmt **stmt) {
  const char *const *part = key->sql.parts;
  uint64_t sum =
      (uintptr_t)key->owner + (uintptr_t)part[0] + 3 * (uintptr_t)part[1] + 7 * (uintptr_t)part[2];
  for (const char *c = shape; *c; c++)
    sum = sum * 31 + (unsigned char)*c;
  uint32_t hash = (uint32_t)(sum * 0x9e3779b97f4a7c15U >> 32);
  for (CachedStatement *entry = cache->buckets[hash & cache->mask]; entry; entry = entry->next) {
    if (memcmp(&entry->key, key, sizeof *key) != 0) continue;
    if ((key->writer && strcmp(entry->shape, shape) != 0) || sqlite3_stmt_busy(entry->stmt))
      continue;
    *stmt = entry->stmt;
    return SQLITE_OK;
  }
  return cache_add(cache, hash, key, shape, stmt);
}

int statement_open(Statements *cache, const Sql *sql, sqlite3_stmt **stmt) {
  return cache_find(cache, &(StatementKey){*sql}, "", stmt);
}

int statement_open_shaped(Statements *cache, SqlWriter *writer, const void *owner,
                          const char *shape, sqlite3_stmt **stmt) {
  return cache_find(cache, &(StatementKey){.writer = writer, .owner = owner}, shape, stmt);
}

int statement_step(Connection *connection, sqlite3_stmt *stmt, bool *row) {
  int rc = sqlite3_step(stmt);
  if (row) *row = rc == SQLITE_ROW;
  if (rc == SQLITE_ROW || rc == SQLITE_DONE) return SQLITE_OK;
  error_from_sqlite(connection, rc);
  if (!connection->error) return SQLITE_NOMEM; /* callers tell failures apart by the message */
  int extended = sqlite3_extended_errcode(connection->db);
  return (extended & 0xff) == rc ? extended : rc;
}

bool statement_next(Connection *connection, sqlite3_stmt *stmt, int *rc) {
  bool row = false;
  if (*rc == SQLITE_OK) *rc = statement_step(connection, stmt, &row);
  return row;
}

int statement_finish(Connection *connection, sqlite3_stmt *stmt) {
  int rc = SQLITE_OK;
  while (statement_next(connection, stmt, &rc))
    continue;
  return rc;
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
  assert(!parameters || sqlite3_bind_parameter_count(stmt) <= COUNT_OF(parameters->at));
  for (int i = parameters ? sqlite3_bind_parameter_count(stmt) : 0; i > 0; i--) {
    sqlite3_bind_int64(stmt, i, parameters->at[i - 1]);
  }
  bool found;
  int rc = statement_step(cache->connection, stmt, &found);
  if (found && !row) rc = statement_finish(cache->connection, stmt);
  for (int i = found && row ? sqlite3_column_count(stmt) : 0; i > 0; i--) {
    row->at[i - 1] = sqlite3_column_int64(stmt, i - 1);
  }
  sqlite3_reset(stmt);
  return rc;
}

/* Steps PROBE. Sets *CHANGED if PROBE is new, or if SQLite had to prepare it again. */
static int probe_step(Statements *cache, sqlite3_stmt *probe, bool *changed) {
  *changed |= sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_RUN, false) == 0;
  int rc = statement_step(cache->connection, probe, NULL);
  *changed |= sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_REPREPARE, true) > 0;
  return rc;
}

int statement_probe_schema(Statements *cache, const char *schema, sqlite3_stmt **probe,
                           bool *changed) {
  TRY(statement_open(
      cache, SQL("SELECT 1 UNION ALL SELECT 1 FROM \"%w\".sqlite_schema WHERE 0", schema), probe));
  return probe_step(cache, *probe, changed);
}

int statement_probe_expiry(Statements *cache, bool *expired) {
  sqlite3_stmt *probe;
  TRY(statement_open(cache, SQL("SELECT 1"), &probe));
  return statement_close(probe, probe_step(cache, probe, expired));
}

bool statement_is_cached(const Connection *connection, const sqlite3_stmt *stmt) {
  for (const Statements *cache = connection->caches; cache; cache = cache->next) {
    for (uint32_t i = 0; i <= cache->mask; i++) {
      for (const CachedStatement *entry = cache->buckets[i]; entry; entry = entry->next) {
        if (entry->stmt == stmt) return true;
      }
    }
  }
  return false;
}

sqlite3_stmt *statement_next_running(sqlite3 *db, sqlite3_stmt *stmt) {
  do
    stmt = sqlite3_next_stmt(db, stmt);
  while (stmt && !sqlite3_stmt_busy(stmt));
  return stmt;
}

const char *statement_sql(sqlite3_stmt *stmt) {
  const char *sql = sqlite3_sql(stmt);
  return sql ? sql : "";
}

int statement_prepare(Connection *connection, sqlite3_stmt **stmt, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  return prepare_text(connection, connection->db, sql, 0, stmt);
}

int statement_execute(Connection *connection, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_stmt *stmt;
  TRY(prepare_text(connection, connection->db, sql, 0, &stmt));
  int rc = statement_finish(connection, stmt);
  sqlite3_finalize(stmt);
  return rc;
}
