/*
** Parses a declaration by recursive descent:
**
**   declaration := item {',' item}
**   item        := name '=' value | [CONSTRAINT name] constraint
**                | name [type | (REF | WEAK) [pool] ['[]']] {marker}
**   constraint  := (UNIQUE | INDEX) '(' names ')' | CHECK '(' ... ')'
**
** Expressions are not parsed. They are copied, with balanced parentheses, into the definition of a
** shadow table, where SQLite checks and runs them as it does in any schema.
*/
#include "pool/schema/declaration.h"

#include "base/memory.h"
#include "base/name.h"
#include "base/text.h"
#include "base/token.h"

typedef struct Parser {
  Connection *connection;
  Declaration *declaration;
  Arena *arena;         /* the declaration's */
  Token token;          /* the next to be parsed */
  const char *consumed; /* the end of the token before */
} Parser;

static void advance(Parser *parser) {
  parser->consumed = token_end(parser->token);
  parser->token = token_after(parser->token);
}

static bool accept(Parser *parser, const char *text) {
  if (!token_is(parser->token, text)) return false;
  advance(parser);
  return true;
}

static bool at_name(const Parser *parser) {
  return token_is_name(parser->token);
}

static bool at_item_end(const Parser *parser) {
  return parser->token.kind == TOKEN_END || token_is(parser->token, ",");
}

static Span span_since(const Parser *parser, const char *start) {
  return (Span){start, (int)(parser->consumed - start)};
}

static int expected(Parser *parser, const char *what) {
  Token token = parser->token;
  if (token.kind == TOKEN_END) return fail(parser->connection, "expected %s at the end", what);
  return fail(parser->connection, "expected %s near \"%.*s\"", what,
              text_cut(token.text, token.size, 60), token.text);
}

static int expect(Parser *parser, const char *text) {
  return accept(parser, text) ? SQLITE_OK : expected(parser, text);
}

static int parse_name(Parser *parser, const char *what, const char **name) {
  if (!at_name(parser)) return expected(parser, what);
  *name = token_unquote(parser->token, parser->arena);
  advance(parser);
  return *name ? SQLITE_OK : SQLITE_NOMEM;
}

static int skip_parentheses(Parser *parser) {
  TRY(expect(parser, "("));
  for (int depth = 1; depth > 0; advance(parser)) {
    Token token = parser->token;
    if (token.kind == TOKEN_END || token.kind == TOKEN_ILLEGAL) return expected(parser, ")");
    depth += token_depth_change(token);
  }
  return SQLITE_OK;
}

static int normalize_name(Parser *parser, const char *name, const char **normal_name) {
  Value text = value_text(name), normal;
  TRY(text_normalize(parser->connection, &text, "a field's name", &normal));
  *normal_name = normal.owned ? arena_own(parser->arena, (char *)normal.bytes) : name;
  return *normal_name ? SQLITE_OK : SQLITE_NOMEM;
}

static int parse_option(Parser *parser) {
  const char *start = parser->token.text, *name, *text;
  TRY(parse_name(parser, "an option", &name));
  Option option;
  TRY(option_find(parser->connection, name, &option));
  OptionValue *value = &parser->declaration->options[option];
  if (value->text) return fail(parser->connection, "option %s is given twice", name);
  advance(parser);
  if (parser->token.kind == TOKEN_LITERAL) parser->token.kind = TOKEN_WORD; /* final = 1 */
  TRY(parse_name(parser, "the option's value", &text));
  *value = (OptionValue){span_since(parser, start), text, 0};
  if (option == OPTION_ON_CHANGE || option == OPTION_HISTORY || option == OPTION_ARRAYS) {
    parser->declaration->format = STORAGE_FORMAT_2;
  }
  return option_find_choice(parser->connection, option, text, &value->choice);
}

static int add_key(KeyList *keys, IndexKey **key) {
  TRY(ARRAY_RESERVE(keys));
  *key = &keys->at[keys->count++];
  **key = (IndexKey){0};
  return SQLITE_OK;
}

static int add_key_part(IndexKey *key, KeyPart part) {
  TRY(ARRAY_RESERVE(key));
  key->at[key->count++] = part;
  return SQLITE_OK;
}

static int parse_table_constraint(Parser *parser) {
  Declaration *declaration = parser->declaration;
  const char *start = parser->token.text, *name;
  if (accept(parser, "CONSTRAINT")) TRY(parse_name(parser, "the constraint's name", &name));
  if (accept(parser, "CHECK")) {
    TRY(skip_parentheses(parser));
    TRY(ARRAY_RESERVE(&declaration->checks));
    declaration->checks.at[declaration->checks.count++] = span_since(parser, start);
    return SQLITE_OK;
  }
  bool is_index = accept(parser, "INDEX");
  if (is_index) declaration->format = STORAGE_FORMAT_2;
  if (!is_index && !accept(parser, "UNIQUE")) {
    return fail(parser->connection, "a pool's own constraints are UNIQUE(...) and CHECK(...); its "
                                    "key is ref, and a REF field is its foreign key");
  }
  IndexKey *key;
  TRY(add_key(is_index ? &declaration->indexes : &declaration->keys, &key));
  TRY(expect(parser, "("));
  do {
    KeyPart part = {0};
    TRY(parse_name(parser, "a field", &name));
    TRY(normalize_name(parser, name, &part.name));
    if (accept(parser, "COLLATE")) TRY(parse_name(parser, "a collation", &part.collation));
    if (is_index && part.collation) {
      return fail(parser->connection, "an INDEX has its fields' collations; give %s the COLLATE",
                  name);
    }
    part.descending = !accept(parser, "ASC") && accept(parser, "DESC");
    TRY(add_key_part(key, part));
  } while (accept(parser, ","));
  TRY(expect(parser, ")"));
  key->span = span_since(parser, start);
  return SQLITE_OK;
}

static bool at_marker(const Parser *parser) {
  static const char *const markers[] = {"CONSTRAINT", "NOT",       "NULL",    "DEFAULT", "CHECK",
                                        "UNIQUE",     "COLLATE",   "INDEXED", "ON",      "PRIMARY",
                                        "REFERENCES", "GENERATED", "AS",      NULL};
  return token_is_one_of(parser->token, markers);
}

static int parse_ref_type(Parser *parser, Field *field) {
  field->kind = accept(parser, "WEAK") ? FIELD_WEAK : FIELD_STRONG;
  accept(parser, "REF");
  if (at_name(parser) && !at_marker(parser)) TRY(parse_name(parser, "a pool", &field->target_name));
  if (sqlite3_stricmp(field->target_name, "INVERSE") == 0 && at_name(parser) &&
      !at_marker(parser) && !token_is(parser->token, "INVERSE")) {
    return fail(parser->connection, "INVERSE follows a pool, as in WEAK node INVERSE children");
  }
  field->list = parser->token.kind == TOKEN_LIST;
  if (field->list) advance(parser);
  field->type = field->list ? "TEXT" : "INTEGER";
  return SQLITE_OK;
}

/*
** SQLite takes any run of words for a type, and so would take a misspelt marker for part of it.
** Here only a few known words may follow the first, as in DOUBLE PRECISION.
*/
static int parse_value_type(Parser *parser, Field *field) {
  static const char *const later_words[] = {"BIG",       "INT",  "INTEGER", "BIGINT",   "PRECISION",
                                            "CHARACTER", "CHAR", "VARYING", "UNSIGNED", NULL};
  const char *start = parser->token.text;
  field->type = "";
  if (parser->token.kind != TOKEN_WORD || at_marker(parser) || token_is(parser->token, "HANDLE")) {
    return SQLITE_OK;
  }
  if (token_is(parser->token, "HIDDEN")) return fail(parser->connection, "no field can be HIDDEN");
  /* ANY converts nothing, as in a STRICT table. */
  if (accept(parser, "ANY")) return SQLITE_OK;
  do
    advance(parser);
  while (token_is_one_of(parser->token, later_words));
  if (token_is(parser->token, "(")) TRY(skip_parentheses(parser));
  if (parser->token.kind == TOKEN_LIST) {
    return fail(parser->connection, "only refs make lists, as in REF node[] or WEAK node[]");
  }
  Span span = span_since(parser, start);
  field->type = arena_format(parser->arena, "%.*s", span.size, span.text);
  return arena_status(parser->arena);
}

static int parse_default(Parser *parser) {
  if (token_is(parser->token, "(")) return skip_parentheses(parser);
  if (!accept(parser, "-")) accept(parser, "+");
  if (!at_name(parser) && parser->token.kind != TOKEN_LITERAL) {
    return expected(parser, "a value after DEFAULT");
  }
  advance(parser);
  return SQLITE_OK;
}

static int parse_on_copy(Parser *parser, Field *field) {
  static const char *const words[] = {[ON_COPY_KEEP] = "KEEP",
                                      [ON_COPY_NULL] = "NULL",
                                      [ON_COPY_DEFAULT] = "DEFAULT",
                                      [ON_COPY_SUFFIX] = "SUFFIX",
                                      NULL};
  const char *const *rules = &words[ON_COPY_KEEP];
  if (token_is(parser->token, "CONFLICT")) {
    return fail(parser->connection, "ON CONFLICT has no place here; use OR IGNORE or OR REPLACE");
  }
  if (!accept(parser, "COPY")) return expected(parser, "COPY or REMOVE");
  if (field->on_copy != ON_COPY_FOLLOW) return fail(parser->connection, "ON COPY is given twice");
  if (!token_is_one_of(parser->token, rules))
    return expected(parser, "KEEP, NULL, DEFAULT or SUFFIX");
  field->on_copy = ON_COPY_KEEP + name_index(rules, parser->token.text, parser->token.size);
  advance(parser);
  if (field->on_copy != ON_COPY_SUFFIX) return SQLITE_OK;
  if (parser->token.kind != TOKEN_QUOTED) return expected(parser, "quoted text after SUFFIX");
  return parse_name(parser, "a suffix", &field->suffix);
}

static int parse_on_remove(Parser *parser, Field *field) {
  if (field->kind == FIELD_VALUE) {
    return fail(parser->connection, "ON REMOVE is for REF and WEAK fields");
  }
  if (field->clears_dead) return fail(parser->connection, "ON REMOVE is given twice");
  field->clears_dead = true;
  if (accept(parser, field->list ? "DROP" : "NULL")) return SQLITE_OK;
  return expected(parser, field->list ? "DROP, the ON REMOVE of a list,"
                                      : "NULL, the ON REMOVE of a single ref,");
}

static int parse_inverse(Parser *parser, Field *field) {
  const char *start = parser->token.text, *name;
  if (field->inverse_name) return fail(parser->connection, "INVERSE is given twice");
  TRY(parse_name(parser, "a field after INVERSE", &name));
  field->inverse_span = span_since(parser, start);
  return normalize_name(parser, name, &field->inverse_name);
}

/* A marker that SQLite itself enforces on the field's column. */
static int parse_column_constraint(Parser *parser, Field *field) {
  const char *name;
  if (accept(parser, "NULL")) return SQLITE_OK;
  if (accept(parser, "NOT")) {
    field->not_null = !field->list; /* a list is never NULL */
    return expect(parser, "NULL");
  }
  if (token_is(parser->token, "PRIMARY")) {
    return fail(parser->connection, "a pool's primary key is ref; make the field NOT NULL UNIQUE");
  }
  if (token_is(parser->token, "REFERENCES")) {
    return fail(parser->connection, "a pool has no foreign keys; declare the field REF or WEAK");
  }
  if (token_is(parser->token, "GENERATED") || token_is(parser->token, "AS")) {
    return fail(parser->connection, "a pool has no generated columns; use a view");
  }
  if (field->list) {
    return expected(parser, "ON COPY, ON REMOVE or INDEXED, the markers that a list takes,");
  }
  if (accept(parser, "CONSTRAINT")) return parse_name(parser, "the constraint's name", &name);
  if (accept(parser, "CHECK")) return skip_parentheses(parser);
  if (accept(parser, "COLLATE")) return parse_name(parser, "a collation", &field->collation);
  if (!accept(parser, "DEFAULT")) return expected(parser, "a constraint, ON COPY or a comma");
  field->has_default = true;
  const char *start = parser->token.text;
  TRY(parse_default(parser));
  field->default_span = span_since(parser, start);
  return SQLITE_OK;
}

static int parse_marker(Parser *parser, Field *field) {
  if (accept(parser, "ON")) {
    return (accept(parser, "REMOVE") ? parse_on_remove : parse_on_copy)(parser, field);
  }
  if (field->target_name && accept(parser, "INVERSE")) return parse_inverse(parser, field);
  if (field->kind == FIELD_VALUE && accept(parser, "HANDLE")) {
    field->handle = true;
    return SQLITE_OK;
  }
  if (accept(parser, "INDEXED")) {
    field->indexed = true;
    return SQLITE_OK;
  }
  if (!field->list && accept(parser, "UNIQUE")) {
    UniqueKey *key;
    TRY(add_key(&parser->declaration->keys, &key));
    return add_key_part(key, (KeyPart){.name = field->normal_name});
  }
  const char *start = parser->token.text;
  TRY(parse_column_constraint(parser, field));
  Span span = span_since(parser, start);
  field->constraints =
      arena_format(parser->arena, "%s %.*s", field->constraints, span.size, span.text);
  return arena_status(parser->arena);
}

static int parse_field_body(Parser *parser, Field *field) {
  enum { MOST_MARKERS = 100 };
  static const char *const reserved[] = {"ref", "original", NULL};
  Connection *connection = parser->connection;
  const char *name = field->name;
  if (name_index(reserved, name, (int)strlen(name)) >= 0 || name[0] == '$' || name[0] == 0) {
    return fail(connection,
                "ref, original, names that begin with $ and the empty name are reserved");
  }
  if (declaration_field(parser->declaration, field->normal_name)) {
    return fail(connection, "it is declared twice");
  }
  bool is_ref = token_is(parser->token, "REF") || token_is(parser->token, "WEAK");
  TRY(is_ref ? parse_ref_type(parser, field) : parse_value_type(parser, field));
  const char *markers = parser->token.text;
  for (int count = 0; !at_item_end(parser); count++) {
    if (count == MOST_MARKERS) return fail(connection, "more than %d markers", MOST_MARKERS);
    TRY(parse_marker(parser, field));
    field->markers_span = span_since(parser, markers);
  }
  if (field->clears_dead || field->inverse_name || (field->list && field->indexed)) {
    parser->declaration->format = STORAGE_FORMAT_2;
  }
  return declaration_check_markers(connection, field);
}

static int parse_field(Parser *parser) {
  Declaration *declaration = parser->declaration;
  if (declaration->fields.count == POOL_MOST_FIELDS) {
    return fail(parser->connection, "a pool has at most %d fields", POOL_MOST_FIELDS);
  }
  const char *start = parser->token.text;
  Field field = {.constraints = ""};
  TRY(parse_name(parser, "a field or an option", &field.name));
  TRY(normalize_name(parser, field.name, &field.normal_name));
  int rc = parse_field_body(parser, &field);
  if (rc != SQLITE_OK) {
    error_prefix(parser->connection, rc, "field %s", field.name);
    return rc;
  }
  field.span = span_since(parser, start);
  TRY(ARRAY_RESERVE(&declaration->fields));
  declaration->fields.at[declaration->fields.count++] = field;
  return SQLITE_OK;
}

bool declaration_begins_constraint(const char *item) {
  static const char *const constraints[] = {"CONSTRAINT", "UNIQUE",  "CHECK",
                                            "PRIMARY",    "FOREIGN", NULL};
  Token first = token_first(item);
  if (token_is(first, "INDEX")) return token_is(token_after(first), "("); /* or it names a field */
  return token_is_one_of(first, constraints);
}

static int parse_item(Parser *parser) {
  if (at_item_end(parser)) return SQLITE_OK; /* SQLite lets a stray comma through */
  if (token_is(token_after(parser->token), "=")) return parse_option(parser);
  return declaration_begins_constraint(parser->token.text) ? parse_table_constraint(parser)
                                                           : parse_field(parser);
}

int declaration_parse(Connection *connection, const char *text, Declaration *declaration) {
  assert(!declaration->text);
  declaration->text = arena_format(&declaration->arena, "%s", text);
  if (!declaration->text) return SQLITE_NOMEM;
  declaration->format = STORAGE_FORMAT_1;
  Parser parser = {connection, declaration, &declaration->arena, token_first(declaration->text),
                   declaration->text};
  do
    TRY(parse_item(&parser));
  while (accept(&parser, ","));
  if (parser.token.kind != TOKEN_END) return expected(&parser, "a comma");
  return declaration_resolve_keys(connection, declaration);
}

static void key_list_free(KeyList *keys) {
  for (int i = 0; i < keys->count; i++)
    sqlite3_free(keys->at[i].at);
  sqlite3_free(keys->at);
}

void declaration_clear(Declaration *declaration) {
  key_list_free(&declaration->keys);
  key_list_free(&declaration->indexes);
  sqlite3_free(declaration->fields.at);
  sqlite3_free(declaration->checks.at);
  arena_clear(&declaration->arena);
  *declaration = (Declaration){0};
}
