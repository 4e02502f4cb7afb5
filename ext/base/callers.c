#include "base/callers.h"

#include "base/memory.h"
#include "base/stored_code.h"
#include "base/table_position.h"

/* A stored object that the statement may run. */
typedef struct ReachedObject {
  const StoredCode *code;
  const StoredObject *object;
} ReachedObject;

/* Follows the names in one running statement. */
typedef struct CallerSearch {
  Connection *connection;
  const FunctionName *function;
  StoredCode *const *databases; /* in the order in which SQLite looks for a table */
  int database_count;
  const StoredCode *temp; /* NULL while `temp` is not open */
  ReachedObject *at;      /* a queue, in which each object comes once */
  int count, capacity;
  Callers found; /* so far, in this statement */
} CallerSearch;

static void callers_add_database(Callers *callers, const char *schema) {
  if (!schema || callers->databases[0] == schema || callers->databases[1]) return;
  callers->databases[callers->databases[0] != NULL] = schema;
}

static int search_reach(CallerSearch *search, const StoredCode *code, const StoredObject *object) {
  for (int i = 0; i < search->count; i++) {
    if (search->at[i].object == object) return SQLITE_OK;
  }
  TRY(ARRAY_RESERVE(search));
  search->at[search->count++] = (ReachedObject){code, object};
  return SQLITE_OK;
}

static const StoredObject *find_table_or_view(const StoredCode *code, Token name) {
  for (const StoredObject *object = code->at; object != ARRAY_END(code); object++) {
    if (object->kind != STORED_TRIGGER && token_names(name, object->table)) return object;
  }
  return NULL;
}

static bool table_refers_to(const StoredObject *table, const char *parent) {
  for (Token token = token_first(table->sql); token.kind != TOKEN_END; token = token_after(token)) {
    if (token_is(token, "REFERENCES") && token_names(token_after(token), parent)) return true;
  }
  return false;
}

static int reach_triggers(CallerSearch *search, const StoredCode *code, const char *table) {
  for (const StoredObject *object = code->at; object != ARRAY_END(code); object++) {
    if (object->kind != STORED_TRIGGER || sqlite3_stricmp(object->table, table) != 0) continue;
    TRY(search_reach(search, code, object));
  }
  return SQLITE_OK;
}

static int reach_all_triggers(CallerSearch *search, const StoredCode *code, const char *table) {
  TRY(reach_triggers(search, code, table));
  return search->temp ? reach_triggers(search, search->temp, table) : SQLITE_OK;
}

/* Writing TABLE fires its triggers, and through foreign keys may write other tables. */
static int reach_effects_of_write(CallerSearch *search, const StoredCode *code, const char *table) {
  TRY(reach_all_triggers(search, code, table));
  for (const StoredObject *child = code->at; child != ARRAY_END(code); child++) {
    if (child->kind != STORED_TABLE || !table_refers_to(child, table)) continue;
    TRY(search_reach(search, code, child));
  }
  return SQLITE_OK;
}

/* Whether NAME, in SCHEMA or wherever SQLite looks first, is a table and so no view. */
static int name_is_table(const CallerSearch *search, const char *schema, Token name,
                         bool *is_table) {
  Arena arena = {0};
  const char *text = token_unquote(name, &arena);
  int rc = arena_status(&arena);
  *is_table =
      rc == SQLITE_OK && sqlite3_table_column_metadata(search->connection->db, schema, text, NULL,
                                                       NULL, NULL, NULL, NULL, NULL) == SQLITE_OK;
  arena_clear(&arena);
  return rc;
}

/*
** Queues the view or table NAME of ONLY or, if that is NULL, of the first database that has one. A
** view's SQL runs whenever it is named. A table's DEFAULTs and CHECKs run only if it is written.
**
** No statement has a file open that `is_unsure`, so it is not written. But a view that reads no
** table opens no file, so a name that may be a view's makes us read it.
*/
static int follow_name(CallerSearch *search, const StoredCode *only, Token name, bool is_written) {
  if (!is_written) {
    /* SQLite takes `x IN v()` for the view `v`, so a table-valued function needs an argument. */
    Token next = token_after(name);
    bool is_table = token_is(next, "(") && !token_is(token_after(next), ")");
    if (!is_table) TRY(name_is_table(search, only ? only->schema : NULL, name, &is_table));
    if (is_table) return SQLITE_OK;
  }
  for (int i = 0; i < search->database_count; i++) {
    StoredCode *code = search->databases[i];
    if ((only && code != only) || (code->is_unsure && is_written)) continue;
    if (code->is_unsure) TRY(stored_code_refresh(search->connection, code));
    const StoredObject *object = find_table_or_view(code, name);
    if (!object) continue;
    if (object->kind == STORED_TABLE && !is_written) return SQLITE_OK;
    TRY(search_reach(search, code, object));
    bool writes_view = object->kind == STORED_VIEW && is_written;
    return writes_view ? reach_all_triggers(search, code, object->table) : SQLITE_OK;
  }
  return SQLITE_OK;
}

static const StoredCode *database_named(const CallerSearch *search, Token name) {
  for (int i = 0; i < search->database_count; i++) {
    if (token_names(name, search->databases[i]->schema)) return search->databases[i];
  }
  return NULL;
}

/* Whether SQL has `NAME AS (` or the like outside all parentheses, as its own WITH would. */
static bool with_defines(const char *sql, Token name) {
  int depth = 0;
  Token defined = {0}; /* the last name at depth 0, so that a list of columns is passed over */
  for (Token token = token_first(sql); token.kind != TOKEN_END; token = token_after(token)) {
    depth += token_depth_change(token);
    if (depth > 0 || !token_is_name(token)) continue;
    Token next = token_after(token);
    if (token_is(token, "AS") && defined.size == name.size &&
        sqlite3_strnicmp(defined.text, name.text, name.size) == 0 &&
        (token_is(next, "(") || token_is(next, "MATERIALIZED") || token_is(next, "NOT"))) {
      return true;
    }
    defined = token;
  }
  return false;
}

/*
** Notes each call of the function in SQL, and queues each object that SQL names. HOME is the
** database that stores SQL, where all its names are looked up. HOME is NULL for the application's
** SQL and for TEMP objects, which can name a table of any database.
**
** A file's SQL may be written to mislead, so there every name is followed, wherever it stands.
*/
static int follow_names(CallerSearch *search, const char *sql, const StoredCode *home) {
  const FunctionName *function = search->function;
  Token qualifier = {0}, before = {0};
  TablePosition position = {0};
  for (Token token = token_first(sql); token.kind != TOKEN_END; token = token_after(token)) {
    if (token.kind == TOKEN_LIST) token.kind = TOKEN_QUOTED; /* in SQL, `[ ]` is a name */
    bool is_qualified = !home && token_is(before, ".");
    const StoredCode *code = is_qualified ? database_named(search, qualifier) : home;
    bool is_column = is_qualified && !code && !position.is_read; /* `temp` may not be open */
    bool is_qualifier = token_is(token_after(token), ".");
    if (token_is_name(token) && !is_column && !is_qualifier) {
      if (token_names(token, function->name) &&
          (function->is_table || token_is(token_after(token), "("))) {
        search->found.application |= !code;
        search->found.stored |= home != NULL;
        callers_add_database(&search->found, code ? code->schema : NULL);
      }
      if (home || position.is_written ||
          (position.is_read && (is_qualified || !with_defines(sql, token))))
        TRY(follow_name(search, code, token, position.is_written));
    }
    table_position_advance(&position, token);
    qualifier = before;
    before = token;
  }
  return SQLITE_OK;
}

/* If PRAGMA is an integrity check, queues the tables whose CHECKs it runs. */
static int follow_pragma(CallerSearch *search, Token pragma) {
  Token name = token_after(pragma);
  const StoredCode *only = NULL;
  if (token_is(token_after(name), ".")) {
    only = database_named(search, name);
    name = token_after(token_after(name));
  }
  if (!token_names(name, "integrity_check") && !token_names(name, "quick_check")) return SQLITE_OK;
  for (int i = 0; i < search->database_count; i++) {
    const StoredCode *code = search->databases[i];
    for (int j = 0; (!only || code == only) && !code->is_unsure && j < code->count; j++) {
      if (code->at[j].kind == STORED_TABLE) TRY(search_reach(search, code, &code->at[j]));
    }
  }
  return SQLITE_OK;
}

static int search_statement(CallerSearch *search, const char *sql) {
  search->count = 0;
  search->found = (Callers){0};
  Token first = token_first(sql);
  while (first.kind == TOKEN_ILLEGAL && *first.text == ';')
    first = token_after(first);
  if (token_is(first, "PRAGMA")) {
    TRY(follow_pragma(search, first));
  } else if (!token_is(first, "ALTER")) { /* which tests a new CHECK with a PRAGMA of its own */
    TRY(follow_names(search, sql, NULL));
  }
  for (int i = 0; i < search->count; i++) {
    ReachedObject reached = search->at[i];
    TRY(follow_names(search, reached.object->sql,
                     reached.code == search->temp ? NULL : reached.code));
    if (reached.object->kind != STORED_TABLE) continue;
    TRY(reach_effects_of_write(search, reached.code, reached.object->table));
  }
  return SQLITE_OK;
}

/* The result of one search. The last few are kept, since one statement tends to make many calls. */
typedef struct CallerMemo {
  const char *function;
  char *sql;
  unsigned stored_code_changes; /* Connection.stored_code_changes at the time of the search */
  Callers found;
} CallerMemo;

typedef struct CallerMemos {
  CallerMemo at[32];
  unsigned added; /* how many ever; the next one replaces the oldest */
} CallerMemos;

void callers_free_memos(Connection *connection) {
  CallerMemos *memos = connection->caller_memos;
  for (int i = 0; memos && i < COUNT_OF(memos->at); i++)
    sqlite3_free(memos->at[i].sql);
  sqlite3_free(memos);
}

static int search_or_recall(Connection *connection, CallerSearch *search, const char *sql) {
  if (!connection->caller_memos) connection->caller_memos = memory_zeroed(1, sizeof(CallerMemos));
  CallerMemos *memos = connection->caller_memos;
  if (!memos) return SQLITE_NOMEM;
  const char *function = search->function->name;
  for (const CallerMemo *memo = memos->at; memo < memos->at + COUNT_OF(memos->at); memo++) {
    if (memo->function != function ||
        memo->stored_code_changes != connection->stored_code_changes ||
        strcmp(memo->sql, sql) != 0) {
      continue;
    }
    search->found = memo->found;
    return SQLITE_OK;
  }
  TRY(search_statement(search, sql));
  char *kept;
  TRY(memory_format(&kept, "%s", sql));
  CallerMemo *oldest = &memos->at[memos->added++ % COUNT_OF(memos->at)];
  sqlite3_free(oldest->sql);
  *oldest = (CallerMemo){function, kept, connection->stored_code_changes, search->found};
  return SQLITE_OK;
}

static int search_running_statements(Connection *connection, CallerSearch *search,
                                     Callers *callers) {
  for (sqlite3_stmt *stmt = NULL; (stmt = statement_next_running(connection->db, stmt)) != NULL;) {
    TRY(search_or_recall(connection, search, statement_sql(stmt)));
    callers->application |= search->found.application;
    callers->stored |= search->found.stored;
    callers_add_database(callers, search->found.databases[0]);
    callers_add_database(callers, search->found.databases[1]);
  }
  return SQLITE_OK;
}

/* SQLite looks for a table in temp, then in main, then in the attached databases. */
static int search_all_databases(Connection *connection, const FunctionName *function,
                                Callers *callers) {
  enum { MOST_DATABASES = 127 };
  StoredCode *databases[MOST_DATABASES];
  CallerSearch search = {connection, function, databases};
  for (int i = 0; i < MOST_DATABASES; i++) {
    int number = i == 0 ? TEMP_DATABASE : i == 1 ? MAIN_DATABASE : i;
    const char *schema = sqlite3_db_name(connection->db, number);
    if (!schema) break;
    if (!connection_has_schema(connection, schema)) continue;
    TRY(stored_code_read(connection, schema, &databases[search.database_count++]));
    if (number == TEMP_DATABASE) search.temp = databases[0];
  }
  int rc = search_running_statements(connection, &search, callers);
  sqlite3_free(search.at);
  return rc;
}

static int another_file_may_have_name(Connection *connection, const char *usual, const char *name,
                                      bool *found) {
  const char *schema;
  for (int i = 0; !*found && (schema = sqlite3_db_name(connection->db, i)) != NULL; i++) {
    if (i == TEMP_DATABASE || sqlite3_stricmp(schema, usual) == 0) continue;
    StoredCode *code;
    TRY(stored_code_read(connection, schema, &code));
    *found = code->is_unsure;
    if (!*found) TRY(stored_code_has_name(code, name, found));
  }
  return SQLITE_OK;
}

int callers_find(Connection *connection, const FunctionName *function, const char *usual,
                 Callers *callers) {
  bool is_in_doubt = function->is_table;
  TRY(another_file_may_have_name(connection, usual, function->name, &is_in_doubt));
  *callers = (Callers){.application = !is_in_doubt};
  return is_in_doubt ? search_all_databases(connection, function, callers) : SQLITE_OK;
}
