/*
** A deserialized database is a new file of the "memdb" VFS, the only kind that has a size limit.
** We mark each such file in the low nine bits of its limit. Every page size is a multiple of 512,
** so as many pages fit as before, and a file without the mark is one that we have not seen.
*/
#include "base/deserialize.h"

#include "base/builtin_table.h"
#include "base/statements.h"

enum { SQLITE_THAT_HANDLES_DESERIALIZE = 3054000, MARK_BITS = 511, SEEN_MARK = 363 };

/* The size limit of SCHEMA, or of main if that is NULL. Negative if it has none. */
static i64 size_limit_of(sqlite3 *db, const char *schema) {
  i64 limit = -1;
  sqlite3_file_control(db, schema, SQLITE_FCNTL_SIZE_LIMIT, &limit);
  return limit;
}

static bool file_is_unseen(sqlite3 *db, const char *schema) {
  i64 limit = size_limit_of(db, schema);
  return limit >= 0 && (limit & MARK_BITS) != SEEN_MARK;
}

static void mark_file_as_seen(sqlite3 *db, const char *schema) {
  i64 limit = (size_limit_of(db, schema) & ~(i64)MARK_BITS) | SEEN_MARK;
  sqlite3_file_control(db, schema, SQLITE_FCNTL_SIZE_LIMIT, &limit);
}

void deserialize_watch(Connection *connection) {
  connection->watches_deserialize = sqlite3_libversion_number() < SQLITE_THAT_HANDLES_DESERIALIZE;
  if (!connection->watches_deserialize || !file_is_unseen(connection->db, NULL)) return;
  connection->json_tables_are_unsafe = true;
  mark_file_as_seen(connection->db, NULL);
}

int deserialize_check(Connection *connection) {
  sqlite3 *db = connection->db;
  if (!connection->watches_deserialize) return SQLITE_OK;
  if (file_is_unseen(db, NULL)) {
    statements_forget_all(connection);
    connection->json_tables_are_unsafe = true;
    TRY(builtins_rename_internal(connection));
    mark_file_as_seen(db, NULL);
  }
  const char *schema;
  for (int i = FIRST_ATTACHED_DATABASE; (schema = sqlite3_db_name(db, i)) != NULL; i++) {
    if (!file_is_unseen(db, schema)) continue;
    statements_forget_all(connection);
    mark_file_as_seen(db, schema);
  }
  return SQLITE_OK;
}
