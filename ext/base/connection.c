#include "base/connection.h"

#include "base/deserialize.h"
#include "base/statements.h"

void connection_retain(Connection *connection) {
  connection->references++;
}

void connection_release(Connection *connection) {
  assert(connection->references > 0);
  if (--connection->references == 0) connection->destroy(connection);
}

bool connection_has_schema(const Connection *connection, const char *schema) {
  return sqlite3_db_readonly(connection->db, schema) >= 0;
}

unsigned connection_file_version(const Connection *connection, const char *schema) {
  unsigned version = 0;
  sqlite3_file_control(connection->db, schema, SQLITE_FCNTL_DATA_VERSION, &version);
  return version;
}

int connection_enter(Connection *connection) {
  if (connection->depth == 0) TRY(deserialize_check(connection));
  connection->depth++;
  return SQLITE_OK;
}

void connection_leave(Connection *connection) {
  assert(connection->depth > 0);
  if (--connection->depth == 0) statements_trim(connection);
}
