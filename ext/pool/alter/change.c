/*
** Parses a request of pool_alter, and edits the declaration to match:
**
**   change := ADD [COLUMN] field | MODIFY [COLUMN] field | DROP [COLUMN] name
**           | RENAME [COLUMN] name TO name | SET option '=' (value | NULL)
**           | ADD constraint | DROP constraint | DROP CONSTRAINT name
*/
#include "pool/alter/change.h"

#include "base/memory.h"
#include "base/text.h"
#include "pool/alter/edit.h"

typedef struct Editor {
  Connection *connection;
  const Pool *pool;
  Declaration typed; /* the text that is being edited, parsed */
  Span argument;     /* the request after its verb */
  Change *change;
  Edit edit;
} Editor;

static int refuse_request(const Editor *editor) {
  return fail(editor->connection, "give one change: 'ADD field', 'DROP name', 'RENAME name TO "
                                  "name', 'MODIFY field' or 'SET option = value'");
}

static bool ends_argument(const Editor *editor, Token token) {
  return token_end(token) == span_end(editor->argument);
}

/* The field that TOKEN names, or NULL. */
static int token_field(Editor *editor, Token token, const Field **field) {
  *field = NULL;
  if (!token_is_name(token)) return SQLITE_OK;
  Value name = value_text(token_unquote(token, &editor->typed.arena));
  TRY(arena_status(&editor->typed.arena));
  return pool_find_field(editor->pool, &name, field);
}

/* Sets the change's KIND, and its field to the one that the argument names. *SPAN is its item. */
static int choose_field(Editor *editor, ChangeKind kind, Span *span) {
  Token token = token_first(editor->argument.text);
  const Pool *pool = editor->pool;
  const Field *field;
  if (!token_is_name(token)) return refuse_request(editor);
  Value name = value_text(token_unquote(token, &editor->typed.arena));
  TRY(arena_status(&editor->typed.arena));
  TRY(pool_field(pool, &name, &field));
  if (field->owner != pool) {
    return fail(editor->connection, "%s inherits field %s; alter pool %s", pool->name, field->name,
                field->owner->name);
  }
  editor->change->kind = kind;
  editor->change->field = field;
  *span = editor->typed.fields.at[field - pool->declaration.fields.at].span;
  return SQLITE_OK;
}

static bool item_is_among(const KeyList *keys, Span item) {
  for (int i = 0; i < keys->count; i++) {
    if (keys->at[i].span.text == item.text) return true;
  }
  return false;
}

/*
** Moves *MENTION to the next token of ITEM by which a CHECK, UNIQUE or INDEX names the change's
** field, or zeroes it if there is none. *DEPTH counts the open parentheses of that constraint.
** Both start zeroed.
*/
static int next_mention(Editor *editor, Span item, Token *mention, int *depth) {
  Token before = *mention, token = token_first(before.text ? token_end(before) : item.text);
  bool is_key =
      item_is_among(&editor->typed.keys, item) || item_is_among(&editor->typed.indexes, item);
  for (; token.text < span_end(item); before = token, token = token_after(token)) {
    if (*depth > 0 || is_key || token_is(before, "CHECK")) {
      *depth += token_depth_change(token);
    }
    Token after = token_after(token);
    if (*depth == 0 || token_is(after, "(") || token_is(after, ".")) continue;
    if (token_is(before, "COLLATE") || token_is(before, "AS")) continue;
    if (*token.text == '\'' && !is_key) continue; /* only in a key is 'text' a name */
    if (is_key && !token_is(before, "(") && !token_is(before, ",")) continue; /* ASC or DESC */
    const Field *field;
    TRY(token_field(editor, token, &field));
    *mention = token;
    if (field == editor->change->field) return SQLITE_OK;
  }
  *mention = (Token){0};
  return SQLITE_OK;
}

static int change_rename(Editor *editor) {
  Token to = token_after(token_first(editor->argument.text)), name = token_after(to);
  if (!token_is(to, "TO") || !token_is_name(name) || !ends_argument(editor, name)) {
    return refuse_request(editor);
  }
  Span own;
  TRY(choose_field(editor, CHANGE_RENAME_FIELD, &own));
  /* The new name gets double quotes if an expression would take it for a string or a keyword. */
  const char *spelling = token_unquote(name, &editor->typed.arena);
  TRY(arena_status(&editor->typed.arena));
  Span written = {name.text, name.size};
  if (*name.text == '\'' || sqlite3_keyword_check(name.text, name.size)) {
    written.text = arena_format(&editor->typed.arena, "\"%w\"", spelling);
    TRY(arena_status(&editor->typed.arena));
    written.size = (int)strlen(written.text);
  }
  TRY(memory_format(&editor->change->new_name, "%.*s", written.size, written.text));
  for (Span item = {0}; edit_next_item(&editor->edit, &item);) {
    if (item.text == own.text) {
      edit_replace(&editor->edit, own.text, token_end(token_first(own.text)), written);
    }
    Token mention = {0};
    for (int depth = 0;;) {
      TRY(next_mention(editor, item, &mention, &depth));
      if (!mention.text) break;
      edit_replace(&editor->edit, mention.text, token_end(mention), written);
    }
  }
  return SQLITE_OK;
}

static int drop_field(Editor *editor) {
  if (!ends_argument(editor, token_first(editor->argument.text))) return refuse_request(editor);
  Span own;
  TRY(choose_field(editor, CHANGE_DROP_FIELD, &own));
  for (Span item = {0}; edit_next_item(&editor->edit, &item);) {
    Token mention = {0};
    int depth = 0;
    if (item.text != own.text) TRY(next_mention(editor, item, &mention, &depth));
    if (!mention.text) continue;
    return fail(editor->connection, "%s is named in \"%.*s\"; drop or modify that first",
                editor->change->field->label, text_cut(item.text, item.size, 200), item.text);
  }
  edit_remove_item(&editor->edit, own);
  return SQLITE_OK;
}

/* Strings must match exactly, and names in any case and quoting. */
static int tokens_agree(Editor *editor, Token a, Token b, bool *agree) {
  const char *first = token_unquote(a, &editor->typed.arena);
  const char *second = token_unquote(b, &editor->typed.arena);
  TRY(arena_status(&editor->typed.arena));
  bool is_string = *a.text == '\'' || *b.text == '\'';
  *agree = (is_string ? strcmp(first, second) : sqlite3_stricmp(first, second)) == 0;
  return SQLITE_OK;
}

static int item_begins_with_argument(Editor *editor, Span item, bool *agree) {
  Token own = token_first(item.text), wanted = token_first(editor->argument.text);
  if (token_is(own, "CONSTRAINT") && !token_is(wanted, "CONSTRAINT")) {
    own = token_after(token_after(own));
  }
  for (*agree = true; *agree && wanted.text < span_end(editor->argument);) {
    TRY(tokens_agree(editor, own, wanted, agree));
    own = token_after(own);
    wanted = token_after(wanted);
  }
  return SQLITE_OK;
}

/* The argument is the constraint as it was declared, or CONSTRAINT and its name. */
static int drop_constraint(Editor *editor) {
  Span argument = editor->argument;
  Token first = token_first(argument.text);
  bool is_named = token_is(first, "CONSTRAINT") && !ends_argument(editor, first);
  if (!is_named && span_end(argument)[-1] != ')') return refuse_request(editor);
  editor->change->kind = CHANGE_CONSTRAINT;
  for (Span item = {0}; edit_next_item(&editor->edit, &item);) {
    bool found = false;
    if (declaration_begins_constraint(item.text)) {
      TRY(item_begins_with_argument(editor, item, &found));
    }
    if (!found) continue;
    edit_remove_item(&editor->edit, item);
    return SQLITE_OK;
  }
  return fail(editor->connection, "pool %s does not declare %.*s; MODIFY changes a field's own",
              editor->pool->name, text_cut(argument.text, argument.size, 200), argument.text);
}

static int change_drop(Editor *editor) {
  return declaration_begins_constraint(editor->argument.text) ? drop_constraint(editor)
                                                              : drop_field(editor);
}

static int change_add(Editor *editor) {
  int count = editor->typed.fields.count;
  if (declaration_begins_constraint(editor->argument.text)) {
    editor->change->kind = CHANGE_CONSTRAINT;
    edit_append_item(&editor->edit, editor->argument);
  } else {
    editor->change->kind = CHANGE_ADD_FIELD;
    edit_insert_item(&editor->edit, count ? editor->typed.fields.at[count - 1].span : (Span){0},
                     editor->argument);
  }
  return SQLITE_OK;
}

static int change_modify(Editor *editor) {
  if (declaration_begins_constraint(editor->argument.text)) return refuse_request(editor);
  Span own;
  TRY(choose_field(editor, CHANGE_MODIFY_FIELD, &own));
  edit_replace(&editor->edit, own.text, span_end(own), editor->argument);
  return SQLITE_OK;
}

static int change_set(Editor *editor) {
  Token name = token_first(editor->argument.text), value = token_after(token_after(name));
  if (!token_is_name(name)) return refuse_request(editor);
  const char *spelling = token_unquote(name, &editor->typed.arena);
  TRY(arena_status(&editor->typed.arena));
  Option option;
  TRY(option_find(editor->connection, spelling, &option));
  if (option == OPTION_EXTENDS) {
    return fail(editor->connection, "extends cannot change, since a ref names its family; make a "
                                    "new pool and move the objects to it");
  }
  editor->change->kind = CHANGE_OPTION;
  Span given = editor->typed.options[option].span;
  if (token_is(value, "NULL") && ends_argument(editor, value)) {
    if (given.text) edit_remove_item(&editor->edit, given);
  } else if (given.text) {
    edit_replace(&editor->edit, given.text, span_end(given), editor->argument);
  } else {
    edit_append_item(&editor->edit, editor->argument);
  }
  return SQLITE_OK;
}

static int read_argument(Editor *editor, Token verb) {
  Token first = token_after(verb), second = token_after(first);
  if (token_is(first, "COLUMN") && token_is_name(second)) first = second;
  editor->argument = edit_item_from(first);
  Token rest = token_first(span_end(editor->argument));
  if (*rest.text == ';') rest = token_after(rest);
  bool is_option = token_is(token_after(first), "=");
  if (editor->argument.size == 0 || rest.kind != TOKEN_END || is_option != token_is(verb, "SET")) {
    return refuse_request(editor);
  }
  return SQLITE_OK;
}

static int editor_begin(Editor *editor, const Pool *pool, const char *text) {
  *editor = (Editor){pool_connection(pool), pool, .edit = {sqlite3_str_new(NULL)}};
  TRY(declaration_parse(editor->connection, text, &editor->typed));
  editor->edit.text = editor->edit.copied = editor->typed.text;
  if (pool->dynamic || editor->typed.fields.count == pool->declaration.fields.count)
    return SQLITE_OK;
  return fail_with(editor->connection, SQLITE_CORRUPT_VTAB,
                   "the declaration of %s differs from the one in copyext_pools", pool->name);
}

/* Gives the edited TEXT, which the caller frees whatever the result. Passes RC on. */
static int editor_end(Editor *editor, int rc, char **text) {
  if (rc == SQLITE_OK) sqlite3_str_appendall(editor->edit.result, editor->edit.copied);
  int finished = memory_finish_text(editor->edit.result, text);
  declaration_clear(&editor->typed);
  return rc == SQLITE_OK ? finished : rc;
}

static int edit_declaration(Editor *editor, const char *request) {
  const Pool *pool = editor->pool;
  Token verb = token_first(request);
  TRY(read_argument(editor, verb));
  if (token_is(verb, "SET")) return change_set(editor);
  if (pool->dynamic) {
    return fail(editor->connection, "pool %s is dynamic and has no fields; only SET applies to it",
                pool->name);
  }
  if (token_is(verb, "ADD")) return change_add(editor);
  if (token_is(verb, "DROP")) return change_drop(editor);
  if (token_is(verb, "RENAME")) return change_rename(editor);
  return token_is(verb, "MODIFY") ? change_modify(editor) : refuse_request(editor);
}

int change_apply(const Pool *pool, const char *text, const char *request, Change *change) {
  Editor editor;
  *change = (Change){0};
  int rc = editor_begin(&editor, pool, text);
  editor.change = change;
  if (rc == SQLITE_OK) rc = edit_declaration(&editor, request);
  return editor_end(&editor, rc, &change->declaration);
}

int change_rename_inverses(const Change *change, const Pool *pool, Arena *arena,
                           const char **text) {
  Editor editor;
  Span name = {change->new_name, (int)strlen(change->new_name)};
  int rc = editor_begin(&editor, pool, *text);
  for (int i = 0; i < pool->declaration.fields.count && rc == SQLITE_OK; i++) {
    Span mention = editor.typed.fields.at[i].inverse_span;
    if (!mention.text || pool->declaration.fields.at[i].inverse_of != change->field) continue;
    edit_replace(&editor.edit, mention.text, span_end(mention), name);
  }
  char *edited;
  rc = editor_end(&editor, rc, &edited);
  *text = arena_own(arena, edited);
  return rc == SQLITE_OK ? arena_status(arena) : rc;
}
