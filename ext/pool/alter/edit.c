#include "pool/alter/edit.h"

void edit_replace(Edit *edit, const char *from, const char *to, Span with) {
  assert(edit->copied <= from && from <= to);
  sqlite3_str_append(edit->result, edit->copied, (int)(from - edit->copied));
  sqlite3_str_append(edit->result, with.text, with.size);
  edit->copied = to;
}

static void edit_insert(Edit *edit, const char *at, const char *text) {
  edit_replace(edit, at, at, (Span){text, (int)strlen(text)});
}

static void edit_erase(Edit *edit, const char *from, const char *to) {
  edit_replace(edit, from, to, (Span){"", 0});
}

/* The line break and indentation before AT, or an empty span if AT does not begin its line. */
static Span line_opening(const Edit *edit, const char *at) {
  const char *start = at;
  while (start > edit->text && (start[-1] == ' ' || start[-1] == '\t'))
    start--;
  if (start == edit->text || start[-1] != '\n') return (Span){at, 0};
  start -= start - 1 > edit->text && start[-2] == '\r' ? 2 : 1;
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

Span edit_item_from(Token first) {
  const char *end = first.text;
  int depth = 0;
  for (Token token = first; token.kind != TOKEN_END; token = token_after(token)) {
    if (depth == 0 && (token_is(token, ",") || *token.text == ';')) break;
    depth += token_depth_change(token);
    end = token_end(token);
  }
  return (Span){first.text, (int)(end - first.text)};
}

bool edit_next_item(const Edit *edit, Span *item) {
  Token token = token_first(item->text ? span_end(*item) : edit->text);
  while (token_is(token, ","))
    token = token_after(token);
  if (token.kind != TOKEN_END) *item = edit_item_from(token);
  return token.kind != TOKEN_END;
}

/* The last item that begins before END, or a zeroed span. */
static Span item_before(const Edit *edit, const char *end) {
  Span last = {0};
  for (Span item = {0}; edit_next_item(edit, &item) && item.text < end;)
    last = item;
  return last;
}

/* Puts ITEM after ANCHOR, on a line of its own if ANCHOR ends one. */
static void insert_after(Edit *edit, Span anchor, Span item) {
  Token next = token_first(span_end(anchor));
  bool has_comma = token_is(next, ",");
  const char *closing = line_closing(has_comma ? token_end(next) : span_end(anchor));
  Span opening = line_opening(edit, anchor.text);
  bool own_line = closing && opening.size > 0;
  const char *at = own_line ? closing : span_end(anchor);
  if (!own_line || !has_comma) edit_insert(edit, span_end(anchor), ",");
  edit_replace(edit, at, at, own_line ? opening : (Span){" ", 1});
  edit_replace(edit, at, at, item);
  if (own_line && has_comma) edit_insert(edit, at, ",");
}

void edit_insert_item(Edit *edit, Span anchor, Span item) {
  if (anchor.text) {
    insert_after(edit, anchor, item);
    return;
  }
  Token first = token_first(edit->text);
  Span opening = line_opening(edit, first.text);
  edit_replace(edit, first.text, first.text, item);
  if (first.kind == TOKEN_END) return;
  edit_insert(edit, first.text, ",");
  edit_replace(edit, first.text, first.text, opening.size ? opening : (Span){" ", 1});
}

void edit_append_item(Edit *edit, Span item) {
  edit_insert_item(edit, item_before(edit, strchr(edit->text, 0)), item);
}

void edit_remove_item(Edit *edit, Span item) {
  Token next = token_first(span_end(item));
  bool has_comma = token_is(next, ",");
  const char *from = item.text, *to = has_comma ? token_end(next) : span_end(item);
  const char *closing = line_closing(to);
  Span opening = line_opening(edit, from), previous = item_before(edit, from);
  if (closing && opening.size > 0) {
    from = opening.text;
    to = closing;
  } else if (has_comma && !closing) {
    to += strspn(to, " \t");
  } else if (opening.size == 0) {
    while (from > edit->text && from[-1] == ' ')
      from--;
  }
  if (!has_comma && previous.text) {
    Token comma = token_first(span_end(previous));
    edit_erase(edit, comma.text, token_end(comma));
  }
  edit_erase(edit, from, to);
}
