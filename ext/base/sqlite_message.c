#include "base/sqlite_message.h"

/* The message, if there is one and RC is the primary code CODE or one of its extended codes. */
static char *message_of_code(const Connection *connection, int rc, int code) {
  return (rc & 0xff) == code ? connection->error : NULL;
}

bool sqlite_message_says(const Connection *connection, int rc, CompileFailure failure) {
  static const char *const phrases[] = {[FAILURE_NO_SUCH_COLUMN] = "no such column",
                                        [FAILURE_VIEW_NOT_WRITABLE] = "because it is a view",
                                        [FAILURE_UNSAFE_USE] = "unsafe use of"};
  const char *message = message_of_code(connection, rc, SQLITE_ERROR);
  return message && strstr(message, phrases[failure]);
}

bool sqlite_message_is_interrupt(sqlite3 *db) {
  return strcmp(sqlite3_errmsg(db), sqlite3_errstr(SQLITE_INTERRUPT)) == 0;
}

/* What follows START in TEXT. NULL if TEXT is NULL, or does not begin with START. */
static const char *message_after(const char *text, const char *start) {
  size_t size = strlen(start);
  return text && strncmp(text, start, size) == 0 ? text + size : NULL;
}

bool sqlite_message_is_foreign_key(const Connection *connection, int rc) {
  return message_after(message_of_code(connection, rc, SQLITE_CONSTRAINT),
                       "FOREIGN KEY constraint") ||
         message_after(message_of_code(connection, rc, SQLITE_ERROR),
                       "too many levels of trigger") ||
         message_after(message_of_code(connection, rc, SQLITE_ERROR), "triggers nested too deep");
}

bool sqlite_message_is_check(const Connection *connection, int rc) {
  return message_after(message_of_code(connection, rc, SQLITE_CONSTRAINT), "CHECK constraint");
}

/* How the message names the key that failed: "t.a, t.b", or "index 'name'". Otherwise NULL. */
static const char *message_unique_key(const Connection *connection, int rc) {
  return message_after(message_of_code(connection, rc, SQLITE_CONSTRAINT),
                       "UNIQUE constraint failed: ");
}

bool sqlite_message_names_index(const Connection *connection, int rc, const char *index) {
  const char *text = message_after(message_unique_key(connection, rc), "index '");
  for (; text && *index; index++) {
    char letter[] = {*index, 0};
    text = message_after(text, *index == '\'' ? "''" : letter);
  }
  return text && strcmp(text, "'") == 0;
}

bool sqlite_message_names_columns(const Connection *connection, int rc, const char *table,
                                  KeyColumnName *column_name, const void *key) {
  const char *text = message_unique_key(connection, rc), *column;
  for (int i = 0; text && (column = column_name(key, i)) != NULL; i++) {
    if (i > 0) text = message_after(text, ", ");
    text = message_after(message_after(message_after(text, table), "."), column);
  }
  return text && *text == 0;
}

void sqlite_message_drop_table_suffix(Connection *connection, int rc, const char *suffix) {
  char *message = message_of_code(connection, rc, SQLITE_CONSTRAINT);
  for (char *c = message; c && (c = strchr(c, '_')) != NULL; c++) {
    const char *rest = message_after(c + 1, suffix);
    if (rest && *rest == '.') memmove(c, rest, strlen(rest) + 1);
  }
}

void sqlite_message_reword_rename_as_drop(Connection *connection, int rc, const char *column) {
  static const char occasion[] = " after rename";
  const char *message = message_of_code(connection, rc, SQLITE_ERROR);
  const char *found = message ? strstr(message, occasion) : NULL;
  if (!found) return;
  error_set(connection, "%.*s without %s%s", (int)(found - message), message, column,
            found + strlen(occasion));
}
