#include "rows/rules/embedding.h"

#include "base/json_read.h"
#include "base/json_write.h"

enum { MOST_PATH_STEPS = 64 };

static const char json_spaces[] = " \t\r\n";

/* One step of a path: `.name`, `.*`, `[index]` or `[*]`. */
typedef struct PathStep {
  bool in_array, is_any;
  i64 index;
  Value name;
} PathStep;

struct Embedding {
  const char *text; /* the path or the separator */
  bool is_json, in_names;
  int step_count;
  PathStep steps[];
};

static Embedding *embedding_new(RowRules *rules, const Value *text, int most_steps) {
  Embedding *embedding =
      arena_zeroed(&rules->arena, 1, sizeof *embedding + (size_t)most_steps * sizeof(PathStep));
  if (embedding) embedding->text = arena_format(&rules->arena, "%s", text->bytes);
  return embedding && embedding->text ? embedding : NULL;
}

const char *embedding_text(const Embedding *embedding) {
  return embedding->text;
}

int embedding_in_text(RowRules *rules, const Value *separator, const Embedding **embedding) {
  if (!*separator->bytes) return fail(rules->connection, "the \"separator\" is empty");
  *embedding = embedding_new(rules, separator, 0);
  return *embedding ? SQLITE_OK : SQLITE_NOMEM;
}

/* Reads the step at AT. Returns what follows it, or NULL if it is no step. */
static const char *parse_path_step(const char *at, PathStep *step) {
  step->in_array = *at == '[';
  if (step->in_array) {
    const char *end = strchr(at, ']');
    if (!end) return NULL;
    at += 1 + strspn(at + 1, " ");
    step->is_any = *at == '*' && at + 1 + strspn(at + 1, " ") == end;
    Value digits = {.type = SQLITE_TEXT, .size = (int)(end - at), .bytes = at};
    bool is_index = value_whole_number(&digits, &step->index) && step->index >= 0;
    return step->is_any || is_index ? end + 1 : NULL;
  }
  if (*at++ != '.') return NULL;
  bool is_quoted = *at == '"';
  at += is_quoted;
  step->name =
      (Value){.type = SQLITE_TEXT, .size = (int)strcspn(at, is_quoted ? "\"" : ".["), .bytes = at};
  const char *end = at + step->name.size;
  if (is_quoted) return *end ? end + 1 : NULL;
  while (step->name.size > 0 && at[step->name.size - 1] == ' ')
    step->name.size--;
  step->is_any = step->name.size == 1 && *at == '*';
  return step->name.size > 0 && !memchr(at, ']', (size_t)step->name.size) ? end : NULL;
}

int embedding_in_json(RowRules *rules, const Value *path, bool in_names,
                      const Embedding **embedding) {
  Embedding *made =
      embedding_new(rules, path, path->size < MOST_PATH_STEPS ? path->size : MOST_PATH_STEPS);
  if (!made) return SQLITE_NOMEM;
  *embedding = made;
  made->is_json = true;
  made->in_names = in_names;
  const char *at = made->text + strspn(made->text, " ");
  at = *at == '$' ? at + 1 : NULL;
  while (at && at[strspn(at, " ")]) {
    if (made->step_count == MOST_PATH_STEPS)
      return fail(rules->connection, "a path may have at most %d steps", MOST_PATH_STEPS);
    at = parse_path_step(at, &made->steps[made->step_count++]);
  }
  if (at) return SQLITE_OK;
  ValueLabel label;
  return fail(rules->connection,
              "%s is not a path; it is $ and then any of .name, .\"name\", .*, [0] and [*]",
              value_label(path, &label));
}

typedef struct KeySearch {
  Connection *connection;
  const Embedding *embedding;
  const char *text;
  EmbeddedKeyVisitor *visitor;
  void *context;
} KeySearch;

static const char *json_after_spaces(const char *at) {
  return at + strspn(at, json_spaces);
}

/* Just past the value that starts at AT, in JSON that is known to be valid. */
static const char *json_after_value(const char *at) {
  if (!strchr("\"[{", *at)) return at + strcspn(at, ",]} \t\r\n");
  int depth = 0;
  do {
    if (*at == '"') {
      while (*++at != '"')
        at += *at == '\\';
    }
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    at++;
  } while (depth > 0);
  return at;
}

/* The SQL value of the JSON string or number from START to END. The caller clears it. */
static int decode_json_atom(Connection *connection, const char *start, const char *end,
                            Value *value) {
  size_t size = (size_t)(end - start);
  i64 whole;
  *value = (Value){.type = SQLITE_TEXT, .size = (int)size, .bytes = start};
  if (*start == '"' && !memchr(start, '\\', size)) {
    *value = (Value){.type = SQLITE_TEXT, .size = (int)size - 2, .bytes = start + 1};
    return value_keep(value);
  }
  if (strspn(start, "-0123456789") == size && value_whole_number(value, &whole)) {
    *value = value_integer(whole);
    return SQLITE_OK;
  }
  Value document = *value;
  return json_scalar(connection, &document, value);
}

static int visit_json_key(const KeySearch *search, const char *start, const char *end) {
  EmbeddedKey found = {.start = (int)(start - search->text),
                       .end = (int)(end - search->text),
                       .spelling = *start == '"' ? SPELT_AS_STRING : SPELT_AS_NUMBER};
  TRY(decode_json_atom(search->connection, start, end, &found.key));
  int rc = search->visitor(search->context, &found);
  value_clear(&found.key);
  return rc;
}

static int member_has_name(Connection *connection, const char *start, const Value *name,
                           bool *has_name) {
  Value decoded;
  TRY(decode_json_atom(connection, start, json_after_value(start), &decoded));
  *has_name = value_identical(&decoded, name);
  value_clear(&decoded);
  return SQLITE_OK;
}

/* The path has led to the value at AT. A container there is a mistake, unless `*` led to it. */
static int visit_path_end(const KeySearch *search, const char *at) {
  const Embedding *embedding = search->embedding;
  if (!strchr("[{", *at))
    return strchr("ntf", *at) ? SQLITE_OK : visit_json_key(search, at, json_after_value(at));
  bool is_empty = strchr("]}", *json_after_spaces(at + 1));
  int last = embedding->step_count - 1;
  if (is_empty || (last >= 0 && embedding->steps[last].is_any && !embedding->steps[last].in_array))
    return SQLITE_OK;
  return fail(search->connection, "the path %s leads to %s, not to a key; %s", embedding->text,
              *at == '[' ? "an array" : "an object",
              *at == '[' ? "add [*] to it"
                         : "add the member's name or .* to it, or give \"names\"");
}

/* Follows the path from step number DEPTH on, in the value at AT. */
static int search_json(const KeySearch *search, const char *at, int depth) {
  const Embedding *embedding = search->embedding;
  bool wants_names = depth == embedding->step_count;
  if (wants_names && !embedding->in_names) return visit_path_end(search, at);
  const PathStep *step = wants_names ? &(PathStep){0} : &embedding->steps[depth];
  if (*at != (step->in_array ? '[' : '{')) return SQLITE_OK;
  at = json_after_spaces(at + 1);
  for (i64 index = 0; !strchr("]}", *at); index++) {
    bool is_on_path = step->is_any || (step->in_array && index == step->index);
    if (!step->in_array) {
      const char *end = json_after_value(at);
      if (wants_names) {
        TRY(visit_json_key(search, at, end));
      } else if (!is_on_path) {
        TRY(member_has_name(search->connection, at, &step->name, &is_on_path));
      }
      at = json_after_spaces(json_after_spaces(end) + 1);
    }
    if (is_on_path) TRY(search_json(search, at, depth + 1));
    at = json_after_spaces(json_after_value(at));
    if (*at == ',') at = json_after_spaces(at + 1);
  }
  return SQLITE_OK;
}

/*
** With one argument, json_valid accepts only strict JSON, which is all that search_json can read.
*/
static int require_strict_json(Connection *connection, const Value *text) {
  sqlite3_stmt *stmt;
  TRY(statement_open(connection->statements, SQL("SELECT json_valid(?1)"), &stmt));
  int rc = value_bind(stmt, 1, text);
  bool is_valid = statement_next(connection, stmt, &rc) && sqlite3_column_int(stmt, 0) &&
                  strlen(text->bytes) == (size_t)text->size;
  TRY(statement_close(stmt, rc));
  ValueLabel label;
  return is_valid ? SQLITE_OK : fail(connection, "malformed JSON: %s", value_label(text, &label));
}

static int visit_text_key(const KeySearch *search, const char *start, const char *end) {
  while (start < end && strchr(json_spaces, *start))
    start++;
  while (start < end && strchr(json_spaces, end[-1]))
    end--;
  if (start == end) return SQLITE_OK;
  EmbeddedKey found = {{.type = SQLITE_TEXT, .size = (int)(end - start), .bytes = start},
                       (int)(start - search->text),
                       (int)(end - search->text),
                       SPELT_BARE};
  TRY(value_keep(&found.key));
  int rc = search->visitor(search->context, &found);
  value_clear(&found.key);
  return rc;
}

static int search_text(const KeySearch *search) {
  const char *separator = search->embedding->text, *at = search->text;
  for (const char *end; (end = strstr(at, separator)) != NULL; at = end + strlen(separator))
    TRY(visit_text_key(search, at, end));
  return visit_text_key(search, at, at + strlen(at));
}

Value embedding_source(const Value *value, ValueLabel *digits) {
  if (value_is_null(value)) return value_text("");
  if (!value_has_bytes(value)) return value_text(value_label(value, digits));
  return (Value){.type = SQLITE_TEXT, .size = value->size, .bytes = value->bytes};
}

int embedding_visit(Connection *connection, const Embedding *embedding, const Value *value,
                    EmbeddedKeyVisitor *visitor, void *context) {
  ValueLabel digits;
  Value source = embedding_source(value, &digits);
  if (source.size == 0) return SQLITE_OK;
  if (value->type == SQLITE_BLOB) TRY(value_keep(&source)); /* for the NUL at its end */
  KeySearch search = {connection, embedding, source.bytes, visitor, context};
  int rc = embedding->is_json ? require_strict_json(connection, &source) : search_text(&search);
  if (rc == SQLITE_OK && embedding->is_json)
    rc = search_json(&search, json_after_spaces(source.bytes), 0);
  value_clear(&source);
  return rc;
}

int embedding_write_key(Connection *connection, sqlite3_str *text, const Value *source,
                        const EmbeddedKey *old, const Value *key) {
  ValueLabel digits;
  if (key->type == SQLITE_BLOB || value_is_null(key))
    return fail(connection, "the new key, %s, cannot stand in text", value_label(key, &digits));
  Value spelt = embedding_source(key, &digits);
  if (old->spelling == SPELT_AS_STRING) return json_write_value(connection, text, &spelt);
  i64 whole;
  if (old->spelling == SPELT_AS_NUMBER) {
    /* A TEXT column may hold the digits that a JSON number finds. */
    Value number = value_borrow(key);
    if (value_whole_number(key, &whole) && *spelt.bytes != '0') number = value_integer(whole);
    return json_write_value(connection, text, &number);
  }
  /* A path such as 0001/0004 sorts by its padding. */
  int padding = old->end - old->start - spelt.size;
  if (key->type == SQLITE_INTEGER && key->integer >= 0 && source->bytes[old->start] == '0' &&
      padding > 0)
    sqlite3_str_appendchar(text, padding, '0');
  sqlite3_str_append(text, spelt.bytes, spelt.size);
  return SQLITE_OK;
}
