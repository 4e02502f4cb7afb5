#include "rows/rules/remedy.h"

#include "base/token.h"
#include "rows/rules/column_rules.h"
#include "rows/schema/words.h"

/* What a column holds, as far as its name and one value show. A later one is better to change. */
typedef enum ValueSort {
  SORT_UNSAFE, /* a date, a path, a code, an address: only its owner knows what may stand there */
  SORT_NUMBER,
  SORT_FILE_NAME,
  SORT_HANDLE, /* a name that has no spaces, such as a slug */
  SORT_TITLE,
  SORT_COUNTER,
  SORT_SHORT_KEY, /* too short for another of its shape to be sure to exist */
  SORT_TOKEN,
  SORT_GENERATED /* its DEFAULT makes a new value each time */
} ValueSort;

#define TITLE_WORDS "name title label caption heading subject topic"
#define TIME_WORDS "date time timestamp datetime day week month year at on due expiry expires"

static bool text_has(const Value *text, const char *pattern) {
  return sqlite3_strglob(pattern, text->bytes) == 0;
}

static bool text_looks_random(const Value *text) {
  if (text->size < 8 || text_has(text, "*[^0-9a-zA-Z_=+-]*")) return false;
  if (text->size >= 32 && !text_has(text, "*[^0-9a-fA-F-]*")) return true;
  return text_has(text, "*[0-9]*[a-zA-Z]*[0-9]*") ||
         text_has(text, "*[a-zA-Z][0-9]*[a-zA-Z][a-zA-Z]*");
}

static bool column_holds_tokens(const TableColumn *column, const Value *value) {
  Words name = words_of(column->name);
  return value_has_bytes(value) && value->size > 0 &&
         word_is(&name, -1, "token uuid guid ulid uid nonce");
}

static ValueSort sort_of_text(const TableColumn *column, const Words *name, const Value *text) {
  if (column_holds_tokens(column, text) || word_is(name, -1, "id secret")) return SORT_TOKEN;
  bool is_title = word_is(name, -1, TITLE_WORDS);
  bool is_handle = word_is(name, -1, "slug handle username login nickname nick alias") ||
                   (is_title && word_is(name, -2, "user login screen"));
  if (words_include(name, "path url uri email mail phone ip domain host hostname hash digest"
                          " checksum sha")) {
    return SORT_UNSAFE;
  }
  if (text_has(text, "[12][0-9][0-9][0-9]-[01][0-9]*") && !is_handle && text->size <= 32 &&
      !text_has(text, "*[a-z]*")) {
    return SORT_UNSAFE;
  }
  bool has_extension = text_has(text, "*[^ .].[a-z][a-z0-9][a-z0-9]") ||
                       text_has(text, "*[^ .].[a-z][a-z0-9]") ||
                       text_has(text, "*[^ .].[a-z][a-z][a-z][a-z]");
  if (is_handle && strchr(text->bytes, '@')) return SORT_UNSAFE;
  if (word_is(name, -1, "slug filename file") || (is_title && word_is(name, -2, "file"))) {
    if (has_extension) return strchr(text->bytes, '/') ? SORT_UNSAFE : SORT_FILE_NAME;
  }
  if (is_handle) return SORT_HANDLE;
  if (is_title) return SORT_TITLE;
  if (text_looks_random(text)) return SORT_TOKEN;
  if (words_include(name, "code key sku isbn number no ref reference type kind status state role"
                          " locale language lang currency version")) {
    return SORT_UNSAFE;
  }
  bool is_prose = text_has(text, "*[a-z]*") && !text_has(text, "*[0-9/\\@:_.{]*");
  return is_prose ? SORT_TITLE : SORT_UNSAFE;
}

static ValueSort sort_of_column(const Collision *collision, const TableColumn *column) {
  Words name = words_of(column->name);
  Value value = collision->original(collision->row, column);
  const Table *table = collision->table->table;
  if (column->generated || word_is(&name, -1, TIME_WORDS) || word_is(&name, 0, "date is has"))
    return SORT_UNSAFE;
  bool is_lone_key = table->key.count == 1 && table->key.at[0] == column;
  if (value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT) {
    if (is_lone_key ||
        word_is(&name, -1,
                "number num no nr position pos seq sequence order rank"
                " index idx ordinal version revision line serial") ||
        (name.count == 1 && word_is(&name, 0, "id"))) {
      return SORT_COUNTER;
    }
    bool is_timestamp = value.type == SQLITE_INTEGER && value.integer > 100000000;
    bool has_meaning = words_include(&name, "id type kind status state active default primary"
                                            " price amount lat lon latitude longitude phone zip");
    return is_timestamp || has_meaning ? SORT_UNSAFE : SORT_NUMBER;
  }
  if (!value_has_bytes(&value)) return SORT_UNSAFE;
  ValueSort sort = SORT_TOKEN;
  if (value.type == SQLITE_TEXT) sort = sort_of_text(column, &name, &value);
  bool is_named = word_is(&name, -1, TITLE_WORDS);
  if (is_lone_key && (sort == SORT_TOKEN || (sort == SORT_TITLE && !is_named)))
    sort = value.size < 4 ? SORT_SHORT_KEY : SORT_TOKEN;
  if (value.type == SQLITE_BLOB && words_include(&name, "hash digest checksum sha"))
    sort = SORT_UNSAFE;
  /* Beside other columns, `tenant_id` says whose row it is, though no key is known for it. */
  if (collision->columns.count > 1 && name.count > 1 && word_is(&name, -1, "id") &&
      column != table->key.at[table->key.count - 1]) {
    return SORT_UNSAFE;
  }
  bool has_rule = column_rules(collision->table, column)->rule == COLUMN_DEFAULT;
  bool is_time = value.type == SQLITE_TEXT && text_has(&value, "[12][0-9][0-9][0-9]-[01][0-9]-*");
  return column->default_varies && !has_rule && !is_time ? SORT_GENERATED : sort;
}

/* Whether COLUMN is a column of some link, or the type that says which link a row has. */
static bool column_serves_link(const TableRules *table, const TableColumn *column) {
  Words name = words_of(column->name);
  for (const TableLink *link = table->links; link; link = link->sibling) {
    const FilterTerm *term = link->filter ? link->filter->terms : NULL;
    if (term && term->column == column && !word_is(&name, -1, "name key")) return true;
  }
  return column_is_inherited(table, column);
}

/* The one link that accounts for all the columns of COLLISION, which is so one-to-one; or NULL. */
static const TableLink *one_to_one_link(const Collision *collision) {
  const ColumnSet *columns = &collision->columns;
  for (const TableLink *link = collision->table->links; link; link = link->sibling) {
    int covered = 0;
    for (int i = 0; i < columns->count; i++) {
      const TableColumn *column = columns->at[i];
      covered += column_position(&link->from, column) >= 0 ||
                 (link->filter && link->filter->terms && link->filter->terms->column == column);
    }
    bool has_all = covered == columns->count && columns->count >= link->width;
    if (has_all && link->parent && !link->embedding && !link->takes_part) return link;
  }
  return NULL;
}

const char *remedy_append_column(Labels *labels, const char *list, const TableColumn *column) {
  const char *name = label_as_json(labels, label_part(labels, column->name));
  return list ? arena_format(&labels->arena, "%s, %s", list, name) : name;
}

static const char *next_within_others(Labels *labels, const ColumnSet *columns,
                                      const TableColumn *column) {
  const char *others = NULL;
  for (int i = 0; i < columns->count; i++) {
    if (columns->at[i] != column) others = remedy_append_column(labels, others, columns->at[i]);
  }
  return others ? arena_format(&labels->arena, "{\"next\": [%s]}", others) : "\"next\"";
}

static const char *rule_for_sort(Labels *labels, const Collision *collision,
                                 const TableColumn *column, ValueSort sort) {
  switch (sort) {
  case SORT_UNSAFE: return "{\"sql\": ...}";
  case SORT_GENERATED: return "\"default\"";
  case SORT_SHORT_KEY: return "\"uuid\"";
  case SORT_TOKEN: return "\"random\"";
  case SORT_TITLE: return "{\"suffix\": \" copy\"}";
  case SORT_HANDLE: return "{\"suffix\": \"-copy\"}";
  case SORT_FILE_NAME: return "{\"prefix\": \"copy-\"}";
  default: return next_within_others(labels, &collision->columns, column);
  }
}

static Remedy remedy_of(Labels *labels, const char *options, const TableColumn *column) {
  return (Remedy){options, arena_format(&labels->arena, "give {%s}", options), column};
}

/* The column to change. Of equals it is the last, which most likely tells the rows apart. */
static const TableColumn *column_to_change(const Collision *collision, ValueSort *best_sort) {
  const TableColumn *best = NULL;
  bool best_is_linked = true;
  *best_sort = SORT_UNSAFE;
  for (int i = 0; i < collision->columns.count; i++) {
    const TableColumn *column = collision->columns.at[i];
    bool is_linked = column_serves_link(collision->table, column);
    ValueSort sort = is_linked ? SORT_UNSAFE : sort_of_column(collision, column);
    if (sort < *best_sort || (is_linked && !best_is_linked)) continue;
    best = column;
    best_is_linked = is_linked;
    *best_sort = sort;
  }
  return best;
}

/* A column that is generated only in the source is written like any other. */
static bool column_takes_rule(const Collision *collision, const TableColumn *column) {
  return !column->generated || !collision->unique || !unique_hides_columns(collision->unique);
}

static Remedy remedy_by_new_value(const RowRules *rules, const Collision *collision) {
  Labels *labels = rules->labels;
  Arena *texts = &labels->arena;
  const Table *table = collision->table->table;
  ValueSort sort;
  const TableColumn *column = column_to_change(collision, &sort);
  if (!column || !column_takes_rule(collision, column))
    return (Remedy){NULL, "give a column that it depends on a rule in \"columns\""};
  const char *label = label_as_json(labels, label_of_column(labels, table, column));
  const TableLink *link =
      collision->unique && collision->unique->partial ? NULL : one_to_one_link(collision);
  Remedy remedy = {0};
  const char *rule =
      arena_format(texts, "%s: %s", label, rule_for_sort(labels, collision, column, sort));
  if (link && !rules->leaves_database) {
    label = label_as_json(labels, label_of_link(labels, link));
    remedy = remedy_of(labels, arena_format(texts, "\"parts\": [%s]", label), NULL);
  } else if (sort != SORT_UNSAFE) {
    remedy = remedy_of(labels, arena_format(texts, "\"columns\": {%s}", rule), column);
  } else {
    remedy.advice = arena_format(texts, "give {\"columns\": {%s}}", rule);
  }
  remedy.rule = rule;
  if (collision->is_lone_root && !column->generated && remedy.advice) {
    remedy.advice = arena_format(texts, "give {\"set\": {%s: ...}} or %s",
                                 label_as_json(labels, label_part(labels, column->name)),
                                 remedy.advice + strlen("give "));
  }
  return remedy;
}

static bool collision_is_of_integers(const Collision *collision) {
  for (int i = 0; i < collision->columns.count; i++) {
    if (collision->original(collision->row, collision->columns.at[i]).type != SQLITE_INTEGER)
      return false;
  }
  return true;
}

/*
** Whether the row in the copy's way is likely the same thing. That holds in a merge, for a row that
** came only because another points at it, and under a counterpart. A number proves nothing.
*/
static bool collision_is_with_itself(const RowRules *rules, const Collision *collision) {
  const TableRules *table = collision->table;
  const ColumnSet *columns = &collision->columns;
  if (table->match != MATCH_UNSAID || unique_hides_columns(collision->unique) ||
      collision->unique->partial)
    return false;
  if (columns->count == 1 && columns->at[0]->in_key && collision_is_of_integers(collision) &&
      !column_is_inherited(table, columns->at[0])) {
    return false;
  }
  return collision->is_under_counterpart ||
         (rules->leaves_database && (collision->is_pointed_at || table->has_only_roots));
}

Remedy remedy_for_collision(const RowRules *rules, const Collision *collision) {
  Labels *labels = rules->labels;
  Arena *texts = &labels->arena;
  const ColumnSet *columns = &collision->columns;
  if (!collision->unique || columns->count == 0) return remedy_by_new_value(rules, collision);
  const char *name = label_as_json(labels, label_part(labels, collision->table->table->name));
  bool new_keys_help =
      rules->keeps_keys && collision_is_of_integers(collision) &&
      (columns->at[0]->in_key || column_rules(collision->table, columns->at[0])->is_linked);
  if (!new_keys_help && collision_is_with_itself(rules, collision))
    return remedy_of(labels, arena_format(texts, "\"match\": {%s: true}", name), NULL);
  Remedy remedy = new_keys_help ? (Remedy){NULL, "give {\"keys\": \"new\"}"}
                                : remedy_by_new_value(rules, collision);
  if (!rules->leaves_database) return remedy;
  const char *list = NULL;
  for (int i = 0; i < columns->count; i++)
    list = remedy_append_column(labels, list, columns->at[i]);
  remedy.advice = arena_format(texts, "%s or, if the rows are the same, {\"match\": {%s: [%s]}}",
                               remedy.advice, name, list);
  return remedy;
}

Remedy remedy_for_seeded(const RowRules *rules, const TableRules *table) {
  Labels *labels = rules->labels;
  const char *name = label_as_json(labels, label_part(labels, table->table->name));
  return remedy_of(labels, arena_format(&labels->arena, "\"seeded\": [%s]", name), NULL);
}

/* Adds the columns that the first parenthesis of a CREATE INDEX statement names. */
static void add_indexed_columns(const Table *table, const char *create, ColumnSet *columns) {
  Token token = token_first(create);
  while (token.kind != TOKEN_END && !token_is(token, "("))
    token = token_after(token);
  for (int depth = 0; (depth += token_depth_change(token)) > 0 && token.kind != TOKEN_END;
       token = token_after(token)) {
    for (int i = 0; i < table->column_count && *token.text != '\''; i++) {
      const TableColumn *column = &table->columns[i];
      if (token_is_name(token) && token_names(token, column->name) &&
          column_position(columns, column) < 0) {
        columns->at[columns->count++] = column;
      }
    }
  }
}

int remedy_index_columns(const RowRules *rules, const Table *table, const char *database,
                         const UniqueIndex *unique, ColumnSet *columns) {
  *columns =
      (ColumnSet){0, arena_zeroed(&rules->labels->arena, table->column_count, sizeof(void *))};
  if (!columns->at) return SQLITE_NOMEM;
  for (int i = 0; i < unique->columns.count; i++) {
    const TableColumn *column = table_column_named(table, unique->columns.at[i]->name);
    if (column && column_position(columns, column) < 0) columns->at[columns->count++] = column;
  }
  if (!unique->has_expression) {
    if (columns->count == unique->columns.count) columns->collations = unique->columns.collations;
    return SQLITE_OK;
  }
  sqlite3_stmt *stmt;
  Value create = {0};
  int rc =
      statement_prepare(rules->connection, &stmt,
                        "SELECT sql FROM \"%w\".sqlite_schema WHERE name = %Q AND type = 'index'",
                        database, unique->name);
  if (statement_next(rules->connection, stmt, &rc)) rc = value_view_column(stmt, 0, &create);
  if (rc == SQLITE_OK && create.type == SQLITE_TEXT)
    add_indexed_columns(table, create.bytes, columns);
  sqlite3_finalize(stmt);
  return rc;
}
