#include "base/error.h"

#include <stdarg.h>

#include "base/connection.h"

void error_set(Connection *connection, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_free(connection->error);
  connection->error = message;
}

static const char *error_text(const Connection *connection, int rc) {
  return connection->error ? connection->error : sqlite3_errstr(rc);
}

void error_prefix(Connection *connection, int rc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *prefix = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (prefix) error_set(connection, "%s: %s", prefix, error_text(connection, rc));
  sqlite3_free(prefix);
}

void error_from_sqlite(Connection *connection, int rc) {
  bool current = (sqlite3_errcode(connection->db) & 0xff) == (rc & 0xff);
  error_set(connection, "%s", current ? sqlite3_errmsg(connection->db) : sqlite3_errstr(rc));
}

/* Skips the leading prefixes of MESSAGE if they come twice: "f: g: f: g: x" gives "f: g: x". */
static const char *skip_repeated_prefixes(const char *message) {
  for (const char *end = message; (end = strstr(end, ": ")) != NULL;) {
    end += strlen(": ");
    if (strncmp(message, end, (size_t)(end - message)) == 0) return end;
  }
  return message;
}

char *error_take(Connection *connection, int rc, const char *who) {
  const char *text = error_text(connection, rc);
  char *message = who ? sqlite3_mprintf("%s: %s", who, text) : sqlite3_mprintf("%s", text);
  if (message && who) {
    /* Each level of a recursion through SQL would otherwise add the same names once more. */
    const char *rest = skip_repeated_prefixes(message);
    memmove(message, rest, strlen(rest) + 1);
  }
  error_clear(connection);
  return message;
}

void error_clear(Connection *connection) {
  sqlite3_free(connection->error);
  connection->error = NULL;
}

int error_to_vtab(Connection *connection, int rc, const char *who, sqlite3_vtab *vtab) {
  if (rc == SQLITE_OK) return rc;
  sqlite3_free(vtab->zErrMsg);
  vtab->zErrMsg = error_take(connection, rc, who);
  return rc;
}
