#include "base/token.h"

#include "base/name.h"

static const char sql_spaces[] = " \t\n\f\r";

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool starts_word(char c) {
  return (c & 0x80) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static bool continues_word(char c) {
  return starts_word(c) || is_digit(c) || c == '$';
}

static const char *skip_spaces_and_comments(const char *c) {
  for (;;) {
    c += strspn(c, sql_spaces);
    if (strncmp(c, "--", 2) == 0) {
      c += strcspn(c, "\n");
    } else if (strncmp(c, "/*", 2) == 0) {
      const char *end = strstr(c + 2, "*/");
      c = end ? end + 2 : c + strlen(c);
    } else if (strncmp(c, "\xef\xbb\xbf", 3) == 0) {
      c += 3;
    } else {
      return c;
    }
  }
}

/* Just past the quotation that begins at C, or NULL if it never ends. */
static const char *skip_quotation(const char *c) {
  char quote = name_closing_quote(*c);
  do {
    c = strchr(c + 1, quote);
    if (!c) return NULL;
    c++;
  } while (*c == quote && quote != ']');
  return c;
}

static const char *skip_number(const char *c) {
  for (c++; continues_word(*c) || *c == '.'; c++) {
    if ((*c | 0x20) == 'e' && (c[1] == '+' || c[1] == '-') && is_digit(c[2])) c++;
  }
  return c;
}

Token token_first(const char *text) {
  const char *start = skip_spaces_and_comments(text);
  const char *end = start + 1;
  TokenKind kind = TOKEN_SYMBOL;
  if (*start == 0) return (Token){TOKEN_END, start, 0};
  if (name_closing_quote(*start)) {
    bool list = *start == '[' && start[1 + strspn(start + 1, sql_spaces)] == ']';
    kind = list ? TOKEN_LIST : TOKEN_QUOTED;
    end = skip_quotation(start);
  } else if ((*start | 0x20) == 'x' && start[1] == '\'') {
    kind = TOKEN_LITERAL;
    end = skip_quotation(start + 1);
  } else if (starts_word(*start)) {
    kind = TOKEN_WORD;
    while (continues_word(*end))
      end++;
  } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
    kind = TOKEN_LITERAL;
    end = skip_number(start);
  } else if (strchr("?:@$#;", *start)) {
    kind = TOKEN_ILLEGAL;
    while (*start != ';' && continues_word(*end))
      end++;
  }
  if (!end) return (Token){TOKEN_ILLEGAL, start, (int)strlen(start)};
  return (Token){kind, start, (int)(end - start)};
}

bool token_is(Token token, const char *text) {
  return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
         name_matches(text, token.text, token.size);
}

bool token_is_one_of(Token token, const char *const *words) {
  return token.kind == TOKEN_WORD && name_index(words, token.text, token.size) >= 0;
}

bool token_names(Token token, const char *name) {
  return token_is_name(token) && name_matches(name, token.text, token.size);
}

char *token_unquote(Token token, Arena *arena) {
  if (token.kind != TOKEN_QUOTED) return arena_format(arena, "%.*s", token.size, token.text);
  char *text = arena_zeroed(arena, token.size, 1);
  for (int from = 1, to = 0; text && from < token.size - 1; from++) {
    text[to++] = token.text[from];
    if (token.text[from] == token.text[token.size - 1]) from++;
  }
  return text;
}
