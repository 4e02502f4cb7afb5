#include "rows/target/definitions.h"

#include "base/memory.h"
#include "base/statements.h"
#include "base/trust.h"
#include "base/value.h"

/* The form of each kind: CREATE, the words of `head`, the name, and then one of `after_name`. */
static const struct DefinitionForm {
  const char *type; /* as sqlite_schema has it */
  const char *head;
  const char *after_name[7];
} definition_forms[] = {
    [DEFINES_TABLE] = {"table", "TABLE", {"("}},
    [DEFINES_VIRTUAL_TABLE] = {"table", "VIRTUAL TABLE", {"USING"}},
    [DEFINES_UNIQUE_INDEX] = {"index", "UNIQUE INDEX", {"ON"}},
    [DEFINES_INDEX] = {"index", "INDEX", {"ON"}},
    [DEFINES_VIEW] = {"view", "VIEW", {"(", "AS"}},
    [DEFINES_TRIGGER] = {
        "trigger", "TRIGGER", {"BEFORE", "AFTER", "INSTEAD", "INSERT", "UPDATE", "DELETE"}}};

/* Moves *TOKEN past WORDS, and returns true, if they come next. */
static bool skip_words(Token *token, const char *words) {
  Token next = *token;
  for (Token word = token_first(words); word.kind != TOKEN_END; word = token_after(word)) {
    if (next.size != word.size || sqlite3_strnicmp(next.text, word.text, word.size) != 0)
      return false;
    next = token_after(next);
  }
  *token = next;
  return true;
}

/* Whether SQL creates NAME in this FORM. If so, *SPELLING is that name's token. */
static bool sql_has_form(const char *sql, const struct DefinitionForm *form, const char *name,
                         Token *spelling) {
  *spelling = token_first(sql);
  if (!skip_words(spelling, "CREATE") || !skip_words(spelling, form->head)) return false;
  skip_words(spelling, "IF NOT EXISTS");
  if (!token_names(*spelling, name)) return false;
  for (const char *const *word = form->after_name; *word; word++) {
    if (token_is(token_after(*spelling), *word)) return true;
  }
  return false;
}

static int definitions_add_row(Definitions *all, sqlite3_stmt *stmt) {
  enum { TYPE, NAME, TABLE, TEXT, COLUMN_COUNT };
  const char *row[COLUMN_COUNT];
  for (int i = 0; i < COLUMN_COUNT; i++) {
    Value value;
    TRY(value_view_column(stmt, i, &value));
    row[i] = arena_format(&all->arena, "%s", value.type == SQLITE_TEXT ? value.bytes : "");
  }
  TRY(arena_status(&all->arena));
  if (sqlite3_strnicmp(row[NAME], "sqlite_", 7) == 0) return SQLITE_OK;
  TRY(ARRAY_RESERVE(all));
  for (DefinitionKind kind = 0; kind <= DEFINES_TRIGGER; kind++) {
    const struct DefinitionForm *form = &definition_forms[kind];
    Token spelling;
    if (sqlite3_stricmp(form->type, row[TYPE]) != 0) continue;
    if (!sql_has_form(row[TEXT], form, row[NAME], &spelling)) continue;
    all->at[all->count++] = (Definition){kind, row[NAME], row[TABLE], spelling};
    return SQLITE_OK;
  }
  return fail_with(all->connection, SQLITE_CORRUPT, "the SQL that %s stores for %s %s is malformed",
                   all->schema, row[TYPE], row[NAME]);
}

int definitions_read(Definitions *all, Connection *connection, const char *schema) {
  *all = (Definitions){connection, schema};
  sqlite3_stmt *stmt;
  int rc = statement_prepare(
      connection, &stmt,
      "SELECT type, name, tbl_name, sql FROM \"%w\".sqlite_schema ORDER BY rowid", schema);
  while (statement_next(connection, stmt, &rc))
    rc = definitions_add_row(all, stmt);
  sqlite3_finalize(stmt);
  return rc;
}

void definitions_clear(Definitions *all) {
  arena_clear(&all->arena);
  sqlite3_free(all->at);
  *all = (Definitions){0};
}

const Definition *definitions_table(const Definitions *all, Token token) {
  for (int i = 0; i < all->count; i++) {
    const Definition *definition = &all->at[i];
    bool is_table = definition->kind <= DEFINES_VIRTUAL_TABLE || definition->kind == DEFINES_VIEW;
    if (is_table && token_names(token, definition->name)) return definition;
  }
  return NULL;
}

bool definition_uses_module(const Definition *definition, const char *module) {
  return definition->kind == DEFINES_VIRTUAL_TABLE &&
         token_names(token_after(token_after(definition->spelling)), module);
}

Token definition_content(const Definition *definition) {
  bool is_fts =
      definition_uses_module(definition, "fts5") || definition_uses_module(definition, "fts4");
  Token token = token_first(is_fts ? definition->spelling.text : "");
  while (token.kind != TOKEN_END && !skip_words(&token, "content ="))
    token = token_after(token);
  return token;
}

/*
** A rebuild reads its content with the application's rights. So the content must be an ordinary
** table or a view, and never a virtual table, which might read any file.
*/
bool definition_can_be_rebuilt(const Definitions *all, const Definition *search) {
  const Definition *content = definitions_table(all, definition_content(search));
  return content && content->kind != DEFINES_VIRTUAL_TABLE;
}

/* Whether TOKEN is the `main` of `main.card`, where main is the database of ALL. */
static bool token_is_own_database(const Definitions *all, Token token) {
  Token dot = token_after(token);
  return token_names(token, all->schema) && token_is(dot, ".") &&
         definitions_table(all, token_after(dot));
}

/*
** A view or a trigger may name its own database, which is an error in any other. So that name is
** dropped. After a trigger's ON it may be any name that the file once had.
*/
static void append_without_database(sqlite3_str *sql, const Definitions *all,
                                    const Definition *definition) {
  const char *pending = definition->spelling.text;
  bool awaits_on = definition->kind == DEFINES_TRIGGER, follows_on = false;
  for (Token token = token_first(pending); token.kind != TOKEN_END; token = token_after(token)) {
    if ((follows_on && token_is(token_after(token), ".")) || token_is_own_database(all, token)) {
      sqlite3_str_append(sql, pending, (int)(token.text - pending));
      token = token_after(token);
      pending = token_end(token);
    }
    follows_on = awaits_on && token_is(token, "ON");
    if (follows_on) awaits_on = false;
  }
  sqlite3_str_appendall(sql, pending);
}

int definition_create(const Definitions *all, const Definition *definition, const char *target) {
  Connection *connection = all->connection;
  const struct DefinitionForm *form = &definition_forms[definition->kind];
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql, "CREATE %s \"%w\".", form->head, target);
  if (definition->kind >= DEFINES_VIEW) {
    append_without_database(sql, all, definition);
  } else {
    sqlite3_str_appendall(sql, definition->spelling.text);
  }
  char *text;
  TRY(memory_finish_text(sql, &text));
  int rc =
      definition->kind == DEFINES_TABLE ? trust_check_table(connection, target, text) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = statement_execute(connection, "%s", text);
  sqlite3_free(text);
  if (rc != SQLITE_OK)
    error_prefix(connection, rc, "cannot create %s %s in %s", form->type, definition->name, target);
  return rc;
}
