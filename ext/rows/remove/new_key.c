/*
** UPDATE cannot ask for a column's DEFAULT, so its text has to be run. A database file must not get
** SQL of its own run that way, and so only a constant is accepted: one that names nothing.
*/
#include "rows/remove/new_key.h"

#include "base/token.h"
#include "rows/rules/labels.h"

static bool token_is_constant(Token token) {
  static const char *const words[] = {"NULL", "TRUE", "FALSE", NULL};
  return token.kind == TOKEN_LITERAL || token.kind == TOKEN_SYMBOL ||
         (token.kind == TOKEN_QUOTED && *token.text == '\'') || token_is_one_of(token, words);
}

/* COLUMN's DEFAULT as an expression, or NULL if it is no constant or there is no memory. */
static const char *constant_default(Arena *arena, const TableColumn *column) {
  static const char *const clocks[] = {"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", NULL};
  if (!column->has_default) return "NULL";
  Token first = token_first(column->default_sql), token = first;
  while (token_is_constant(token))
    token = token_after(token);
  if (token.kind == TOKEN_END) return arena_format(arena, "(%s\n)", column->default_sql);
  /* In DEFAULT none and DEFAULT "none", the name is a string. */
  if (!token_is_name(first) || token_after(first).kind != TOKEN_END) return NULL;
  if (token_is_one_of(first, clocks)) return NULL;
  return arena_format(arena, "%Q", token_unquote(first, arena));
}

typedef struct NewKey {
  const TableLink *link;
  const char **values; /* an expression for each column */
} NewKey;

/* Gives a row if the key has no NULL: the identity of its parent, or NULLs if it has none. */
static void write_new_parent(sqlite3_str *sql, const void *owner, const char *schema) {
  const NewKey *key = owner;
  const TableLink *link = key->link;
  query_select(sql, &link->parent->table->identity, "p");
  query_table(sql, " FROM (SELECT 1) LEFT JOIN ", schema, link->parent->table, "p ON ");
  for (int i = 0; i < link->width; i++) {
    query_compare(sql, &link->to, i, "p", QUERY_SEEKS);
    sqlite3_str_appendf(sql, " = %s)", key->values[i]);
  }
  for (int i = 0; i < link->width; i++)
    sqlite3_str_appendf(sql, " %s %s NOTNULL", i > 0 ? "AND" : "WHERE", key->values[i]);
}

static int check_new_parent(RowSelection *selection, const NewKey *key, bool *is_sound) {
  SelectedTable *parent = selected_table(selection, key->link->parent);
  Value *identity = arena_zeroed(&selection->arena, parent->held.key_width, sizeof *identity);
  if (!identity) return SQLITE_NOMEM;
  sqlite3_stmt *stmt;
  int rc = query_open(selection->source, NULL, write_new_parent, key, NULL, &stmt);
  if (statement_next(selection->source->connection, stmt, &rc)) {
    rc = query_view(selection->source, stmt, 0, parent->held.key_width, identity);
    bool goes = false;
    if (rc == SQLITE_OK) rc = selection_has_row(parent, identity, &goes);
    *is_sound = !value_is_null(identity) && !goes;
  }
  return statement_close(stmt, rc);
}

int new_key_of_link(RowSelection *selection, const TableLink *link, const char **assignments,
                    bool *is_sound) {
  assert(link->foreign_key->on_delete == DELETE_SETS_KEY);
  Arena *arena = &selection->arena;
  bool sets_default = link->foreign_key->sets_default;
  NewKey key = {link, arena_zeroed(arena, link->width, sizeof *key.values)};
  if (!key.values) return SQLITE_NOMEM;
  *assignments = "";
  *is_sound = true;
  for (int i = 0; i < link->width; i++) {
    key.values[i] = sets_default ? constant_default(arena, link->from.at[i]) : "NULL";
    *assignments = arena_format(arena, "%s%s\"%w\" = %s", *assignments, i > 0 ? ", " : "",
                                link->from.at[i]->name, key.values[i]);
    TRY(arena_status(arena));
    if (key.values[i]) continue;
    return fail(selection->source->connection,
                "%s has ON DELETE SET DEFAULT, but its DEFAULT is no plain constant; set that key"
                " first",
                label_of_link(selection->rules->labels, link));
  }
  return sets_default ? check_new_parent(selection, &key, is_sound) : SQLITE_OK;
}
