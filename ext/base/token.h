/* Splits SQL, or a pool's declaration, into tokens where SQLite would. */
#ifndef COPYEXT_BASE_TOKEN_H
#define COPYEXT_BASE_TOKEN_H

#include "base/arena.h"

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_WORD,
  TOKEN_QUOTED,  /* 'text', "name", `name` or [name] */
  TOKEN_LITERAL, /* a number or a BLOB */
  TOKEN_LIST,    /* the [] of a list field */
  TOKEN_SYMBOL,
  TOKEN_ILLEGAL /* an unfinished quotation, a parameter or a semicolon */
} TokenKind;

typedef struct Token {
  TokenKind kind;
  const char *text;
  int size;
} Token;

/* The first token of TEXT, after any spaces and comments. */
Token token_first(const char *text);

static inline const char *token_end(Token token) {
  return token.text + token.size;
}

static inline Token token_after(Token token) {
  return token_first(token_end(token));
}

static inline bool token_is_name(Token token) {
  return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED;
}

/* Whether TOKEN is this symbol or, unquoted and in any case, this word. */
bool token_is(Token token, const char *text);

/* Whether TOKEN is, unquoted and in any case, one of the NULL-terminated WORDS. */
bool token_is_one_of(Token token, const char *const *words);

/* The token after `database.`, if TOKEN begins a name that is so qualified; otherwise TOKEN. */
static inline Token token_skip_database(Token token) {
  return token_is(token_after(token), ".") ? token_after(token_after(token)) : token;
}

/* What TOKEN adds to the depth of parentheses: 1, -1 or 0. */
static inline int token_depth_change(Token token) {
  return token_is(token, "(") - token_is(token, ")");
}

/* Whether TOKEN, quoted or not and in any case, is NAME. */
bool token_names(Token token, const char *name);

/* TOKEN's text, unquoted. */
char *token_unquote(Token token, Arena *arena);

#endif
