#include "pool/store/check/checker.h"

#include <stdarg.h>

int check_report(Checker *checker, const char *format, ...) {
  sqlite3_str *findings = checker->findings;
  if (checker->count++ == CHECK_MOST_FINDINGS) {
    sqlite3_str_appendall(findings, "\nand more");
    return SQLITE_DONE;
  }
  sqlite3_str_appendf(findings, "%s%s: ", checker->count > 1 ? "\n" : "", checker->subject);
  va_list arguments;
  va_start(arguments, format);
  sqlite3_str_vappendf(findings, format, arguments);
  va_end(arguments);
  return sqlite3_str_errcode(findings);
}

/* Whether MESSAGE has been reported of the present subject. */
static bool check_has_reported(const Checker *checker, const char *message) {
  size_t subject = strlen(checker->subject), size = strlen(message);
  for (const char *line = sqlite3_str_value(checker->findings); line; line = strchr(line, '\n')) {
    line += *line == '\n';
    if (strncmp(line, checker->subject, subject) != 0) continue;
    const char *rest = line + subject;
    if (strncmp(rest, ": ", 2) != 0 || strncmp(rest + 2, message, size) != 0) continue;
    if (rest[2 + size] == '\n' || rest[2 + size] == 0) return true;
  }
  return false;
}

int check_report_error(Checker *checker, int rc) {
  if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CORRUPT) return rc;
  char *message = error_take(checker->store->connection, rc, NULL);
  if (!message) return SQLITE_NOMEM;
  rc = check_has_reported(checker, message) ? SQLITE_OK : check_report(checker, "%s", message);
  sqlite3_free(message);
  return rc;
}

int check_report_rows(Checker *checker, const char *finding, const char *query, ...) {
  Connection *connection = checker->store->connection;
  va_list arguments;
  va_start(arguments, query);
  char *sql = sqlite3_vmprintf(query, arguments);
  va_end(arguments);
  if (!sql) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt, "%z", sql);
  while (statement_next(connection, stmt, &rc)) {
    const unsigned char *first = sqlite3_column_text(stmt, 0);
    const unsigned char *last = sqlite3_column_text(stmt, sqlite3_column_count(stmt) - 1);
    rc = first && last ? check_report(checker, finding, first, last) : SQLITE_NOMEM;
  }
  sqlite3_finalize(stmt);
  return rc;
}
