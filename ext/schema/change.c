/*
**   change := ADD [COLUMN] field | MODIFY [COLUMN] field | DROP [COLUMN] name
**           | RENAME [COLUMN] name TO name | SET option '=' (value | NULL)
**           | ADD constraint | DROP constraint | DROP CONSTRAINT name
*/
#include "schema/change.h"

#include "base/memory.h"
#include "base/text.h"
#include "schema/token.h"

typedef struct Editor {
  Connection *connection;
  const Pool *pool;
  Declaration typed; /* its spans are in the text that is being edited */
  Span argument;     /* the request after its verb */
  Change *change;
  sqlite3_str *result;
  const char *copied; /* the text up to here is in the result, or was replaced */
} Editor;

static const char *span_end(Span span) {
  return span.text + span.size;
}

/* Replaces the text between FROM and TO. Edits come in the order of the text. */
static void edit_replace(Editor *editor, const char *from, const char *to, Span with) {
  sqlite3_str_append(editor->result, editor->copied, (int)(from - editor->copied));
  sqlite3_str_append(editor->result, with.text, with.size);
  editor->copied = to;
}

static void edit_insert(Editor *editor, const char *at, const char *text) {
  edit_replace(editor, at, at, (Span){text, (int)strlen(text)});
}

static void edit_erase(Editor *editor, const char *from, const char *to) {
  edit_replace(editor, from, to, (Span){"", 0});
}

/* The line break and indentation before AT, or an empty span if AT does not begin its line. */
static Span line_opening(const Editor *editor, const char *at) {
  const char *start = at;
  while (start > editor->typed.text && (start[-1] == ' ' || start[-1] == '\t'))
    start--;
  if (start == editor->typed.text || start[-1] != '\n') return (Span){at, 0};
  start -= start - 1 > editor->typed.text && start[-2] == '\r' ? 2 : 1;
  return (Span){start, (int)(at - start)};
}

/* The end of the line, if only blanks and comments stand between it and AT; otherwise NULL. */
static const char *line_closing(const char *at) {
  for (;;) {
    at += strspn(at, " \t");
    const char *comment_end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (!comment_end) break;
    at = comment_end + 2;
  }
  if (strncmp(at, "--", 2) == 0) {
    at += strcspn(at, "\n");
    if (at[-1] == '\r') at--;
  }
  return *at == '\n' || *at == '\r' ? at : NULL;
}

/* The item that begins at FIRST and runs up to a comma of its own level. It may be empty. */
static Span item_from(Token first) {
  const char *end = first.text;
  int depth = 0;
  for (Token token = first; token.kind != TOKEN_END; token = token_after(token)) {
    if (depth == 0 && (token_is(token, ",") || *token.text == ';')) break;
    depth += token_is(token, "(") - token_is(token, ")");
    end = token_end(token);
  }
  return (Span){first.text, (int)(end - first.text)};
}

/* Moves ITEM, which starts zeroed, on to the next item. False after the last. */
static bool next_item(const Editor *editor, Span *item) {
  Token token = token_first(item->text ? span_end(*item) : editor->typed.text);
  while (token_is(token, ","))
    token = token_after(token);
  if (token.kind != TOKEN_END) *item = item_from(token);
  return token.kind != TOKEN_END;
}

/* The last item that begins before END, or a zeroed span. */
static Span item_before(const Editor *editor, const char *end) {
  Span last = {0};
  for (Span item = {0}; next_item(editor, &item) && item.text < end;)
    last = item;
  return last;
}

/* Puts the argument after ANCHOR, on a line of its own if ANCHOR ends one. */
static void insert_after(Editor *editor, Span anchor) {
  Token next = token_first(span_end(anchor));
  bool has_comma = token_is(next, ",");
  const char *closing = line_closing(has_comma ? token_end(next) : span_end(anchor));
  Span opening = line_opening(editor, anchor.text);
  bool own_line = closing && opening.size > 0;
  const char *at = own_line ? closing : span_end(anchor);
  if (!own_line || !has_comma) edit_insert(editor, span_end(anchor), ",");
  edit_replace(editor, at, at, own_line ? opening : (Span){" ", 1});
  edit_replace(editor, at, at, editor->argument);
  if (own_line && has_comma) edit_insert(editor, at, ",");
}

/* A zeroed ANCHOR makes the argument the first item. */
static void insert_item(Editor *editor, Span anchor) {
  if (anchor.text) {
    insert_after(editor, anchor);
    return;
  }
  Token first = token_first(editor->typed.text);
  Span opening = line_opening(editor, first.text);
  edit_replace(editor, first.text, first.text, editor->argument);
  if (first.kind == TOKEN_END) return;
  edit_insert(editor, first.text, ",");
  edit_replace(editor, first.text, first.text, opening.size ? opening : (Span){" ", 1});
}

static void append_item(Editor *editor) {
  insert_item(editor, item_before(editor, strchr(editor->typed.text, 0)));
}

/* One comma goes with ITEM and, if it has a line to itself, that line with its comment. */
static void remove_item(Editor *editor, Span item) {
  Token next = token_first(span_end(item));
  bool has_comma = token_is(next, ",");
  const char *from = item.text, *to = has_comma ? token_end(next) : span_end(item);
  const char *closing = line_closing(to);
  Span opening = line_opening(editor, from), previous = item_before(editor, from);
  if (closing && opening.size > 0) {
    from = opening.text;
    to = closing;
  } else if (has_comma && !closing) {
    to += strspn(to, " \t");
  } else if (opening.size == 0) {
    while (from > editor->typed.text && from[-1] == ' ')
      from--;
  }
  if (!has_comma && previous.text) {
    Token comma = token_first(span_end(previous));
    edit_erase(editor, comma.text, token_end(comma));
  }
  edit_erase(editor, from, to);
}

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

/* Makes the field that the argument begins with the subject of the change, and gives its SPAN. */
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

/* There alone, SQLite takes 'text' for a name. */
static bool item_is_unique_key(const Editor *editor, Span item) {
  for (int i = 0; i < editor->typed.keys.count; i++) {
    if (editor->typed.keys.at[i].span.text == item.text) return true;
  }
  return false;
}

/*
** Moves MENTION on to the next place in ITEM where a CHECK or a UNIQUE(...) names the change's
** field. MENTION and its DEPTH of parentheses start zeroed, and MENTION is again after the last.
*/
static int next_mention(Editor *editor, Span item, Token *mention, int *depth) {
  Token before = *mention, token = token_first(before.text ? token_end(before) : item.text);
  for (; token.text < span_end(item); before = token, token = token_after(token)) {
    if (*depth > 0 || token_is(before, "CHECK") || token_is(before, "UNIQUE")) {
      *depth += token_is(token, "(") - token_is(token, ")");
    }
    Token after = token_after(token);
    if (*depth == 0 || token_is(after, "(") || token_is(after, ".")) continue;
    if (token_is(before, "COLLATE") || token_is(before, "AS")) continue;
    if (*token.text == '\'' && !item_is_unique_key(editor, item)) continue;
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
  /* In an expression, 'name' would be a string and a bare keyword would be itself. */
  const char *spelling = token_unquote(name, &editor->typed.arena);
  TRY(arena_status(&editor->typed.arena));
  Span written = {name.text, name.size};
  if (*name.text == '\'' || sqlite3_keyword_check(name.text, name.size)) {
    written.text = arena_format(&editor->typed.arena, "\"%w\"", spelling);
    TRY(arena_status(&editor->typed.arena));
    written.size = (int)strlen(written.text);
  }
  for (Span item = {0}; next_item(editor, &item);) {
    if (item.text == own.text) {
      edit_replace(editor, own.text, token_end(token_first(own.text)), written);
    }
    Token mention = {0};
    for (int depth = 0;;) {
      TRY(next_mention(editor, item, &mention, &depth));
      if (!mention.text) break;
      edit_replace(editor, mention.text, token_end(mention), written);
    }
  }
  return SQLITE_OK;
}

static int drop_field(Editor *editor) {
  if (!ends_argument(editor, token_first(editor->argument.text))) return refuse_request(editor);
  Span own;
  TRY(choose_field(editor, CHANGE_DROP_FIELD, &own));
  for (Span item = {0}; next_item(editor, &item);) {
    Token mention = {0};
    int depth = 0;
    if (item.text != own.text) TRY(next_mention(editor, item, &mention, &depth));
    if (!mention.text) continue;
    return fail(editor->connection, "%s is named in \"%.*s\"; drop or modify that first",
                editor->change->field->label, text_cut(item.text, item.size, 200), item.text);
  }
  remove_item(editor, own);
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
  for (Span item = {0}; next_item(editor, &item);) {
    bool found = false;
    if (declaration_begins_constraint(item.text)) {
      TRY(item_begins_with_argument(editor, item, &found));
    }
    if (!found) continue;
    remove_item(editor, item);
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
    append_item(editor);
  } else {
    editor->change->kind = CHANGE_ADD_FIELD;
    insert_item(editor, count ? editor->typed.fields.at[count - 1].span : (Span){0});
  }
  return SQLITE_OK;
}

static int change_modify(Editor *editor) {
  if (declaration_begins_constraint(editor->argument.text)) return refuse_request(editor);
  Span own;
  TRY(choose_field(editor, CHANGE_MODIFY_FIELD, &own));
  edit_replace(editor, own.text, span_end(own), editor->argument);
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
    if (given.text) remove_item(editor, given);
  } else if (given.text) {
    edit_replace(editor, given.text, span_end(given), editor->argument);
  } else {
    append_item(editor);
  }
  return SQLITE_OK;
}

static int read_argument(Editor *editor, Token verb) {
  Token first = token_after(verb), second = token_after(first);
  if (token_is(first, "COLUMN") && token_is_name(second)) first = second;
  editor->argument = item_from(first);
  Token rest = token_first(span_end(editor->argument));
  if (*rest.text == ';') rest = token_after(rest);
  bool is_option = token_is(token_after(first), "=");
  if (editor->argument.size == 0 || rest.kind != TOKEN_END || is_option != token_is(verb, "SET")) {
    return refuse_request(editor);
  }
  return SQLITE_OK;
}

static int edit_declaration(Editor *editor, const char *text, const char *request) {
  const Pool *pool = editor->pool;
  Token verb = token_first(request);
  TRY(declaration_parse(editor->connection, text, &editor->typed));
  if (!pool->dynamic && editor->typed.fields.count != pool->declaration.fields.count) {
    return fail_with(editor->connection, SQLITE_CORRUPT_VTAB,
                     "the declaration of %s differs from the one in copyext_pools", pool->name);
  }
  editor->copied = editor->typed.text;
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
  Editor editor = {statements_connection(pool->statements), pool, .change = change,
                   .result = sqlite3_str_new(NULL)};
  *change = (Change){0};
  int rc = edit_declaration(&editor, text, request);
  if (rc == SQLITE_OK) sqlite3_str_appendall(editor.result, editor.copied);
  int finished = memory_finish_text(editor.result, &change->declaration);
  declaration_clear(&editor.typed);
  return rc == SQLITE_OK ? finished : rc;
}
