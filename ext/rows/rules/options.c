#include "rows/rules/options.h"

#include "base/index_list.h"
#include "base/json_keys.h"
#include "base/name.h"
#include "rows/rules/labels.h"

/* MEMBER's value for a column, lasting as long as RULES. Arrays and objects are their JSON text. */
static int keep_column_value(RowRules *rules, const JsonMember *member, Value *kept) {
  Value value = value_borrow(&member->value);
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(rules->connection, &value));
  *kept = value;
  int rc = tuples_keep(&rules->values, kept);
  value_clear(&value);
  return rc;
}

static int parse_table_label(RowRules *rules, const Value *typed, TableRules **table) {
  const TableColumn *column;
  TRY(label_parse(rules, typed, table, &column));
  if (!column) return SQLITE_OK;
  return fail(rules->connection, "name a table, not the column %s",
              label_of_column(rules->labels, (*table)->table, column));
}

static int parse_column_label(RowRules *rules, const Value *typed, TableRules **table,
                              const TableColumn **column) {
  TRY(label_parse(rules, typed, table, column));
  if (*column) return SQLITE_OK;
  return fail(rules->connection, "name a column, as in %s",
              label_of_column(rules->labels, (*table)->table, (*table)->table->columns));
}

typedef struct FilterReader {
  RowRules *rules;
  RowFilter *filter;
  FilterTerm *term; /* the one whose values are being read */
} FilterReader;

static int read_filter_value(void *context, const JsonMember *member) {
  const FilterReader *reader = context;
  RowRules *rules = reader->rules;
  Value value;
  TRY(keep_column_value(rules, member, &value));
  if (member->kind == JSON_ARRAY || (member->kind == JSON_OBJECT && value.type != SQLITE_BLOB)) {
    ValueLabel label;
    return fail(rules->connection, "%s takes a value or an array of values, not %s",
                reader->term->column->name, value_label(&value, &label));
  }
  TRY(tuples_append(&rules->values, &value));
  reader->term->end = rules->values.count;
  reader->term->takes_null |= value_is_null(&value);
  return SQLITE_OK;
}

static int read_filter_term(void *context, const JsonMember *member) {
  FilterReader *reader = context;
  RowRules *rules = reader->rules;
  RowFilter *filter = reader->filter;
  const TableColumn *column;
  TRY(label_parse_column(rules, filter->table, &member->key, &column));
  reader->term = arena_zeroed(&rules->arena, 1, sizeof *reader->term);
  if (!reader->term) return SQLITE_NOMEM;
  *reader->term = (FilterTerm){filter->terms, column, rules->values.count, rules->values.count};
  filter->terms = reader->term;
  filter->term_count++;
  return json_visit_list(rules->connection, member, read_filter_value, reader);
}

static int read_filter(RowRules *rules, const Table *table, const JsonMember *object,
                       const RowFilter **filter) {
  FilterReader reader = {rules, arena_zeroed(&rules->arena, 1, sizeof(RowFilter))};
  if (!reader.filter) return SQLITE_NOMEM;
  *reader.filter = (RowFilter){rules->filter_count++, table};
  *filter = reader.filter;
  return json_visit_member(rules->connection, object, JSON_OBJECT, table->name, read_filter_term,
                           &reader);
}

static int read_where(void *context, const JsonMember *member) {
  RowRules *rules = context;
  TableRules *table;
  TRY(parse_table_label(rules, &member->key, &table));
  if (table->filter) return fail(rules->connection, "%s is given twice", table->table->name);
  return read_filter(rules, table->table, member, &table->filter);
}

/* The "from" or the "to" of a reference: a column, or several of one table. */
typedef struct ReferenceEnd {
  RowRules *rules;
  bool may_name_table; /* which stands for its primary key */
  TableRules *table;
  IndexList columns; /* their numbers */
} ReferenceEnd;

static int read_reference_column(void *context, const JsonMember *member) {
  ReferenceEnd *end = context;
  TableRules *table;
  const TableColumn *column;
  TRY(end->may_name_table ? label_parse(end->rules, &member->value, &table, &column)
                          : parse_column_label(end->rules, &member->value, &table, &column));
  if (end->table && end->table != table) {
    return fail(end->rules->connection, "one key cannot have columns of both %s and %s",
                end->table->table->name, table->table->name);
  }
  end->table = table;
  if (column) return index_list_add(&end->columns, column->number);
  for (int i = 0; i < table->table->key.count; i++)
    TRY(index_list_add(&end->columns, table->table->key.at[i]->number));
  return SQLITE_OK;
}

static int add_reference(RowRules *rules, const ReferenceEnd *from, const ReferenceEnd *to,
                         const JsonMember *where) {
  int width = from->columns.count;
  if (width == 0 || width != to->columns.count) {
    return fail(rules->connection, "\"from\" and \"to\" must name equally many columns");
  }
  const char **names = arena_zeroed(&rules->arena, 2 * (i64)width, sizeof *names);
  if (!names) return SQLITE_NOMEM;
  for (int i = 0; i < width; i++) {
    names[i] = from->table->table->columns[from->columns.at[i]].name;
    names[width + i] = to->table->table->columns[to->columns.at[i]].name;
  }
  TableLink *link, model = {.child = from->table,
                            .parent = to->table,
                            .width = width,
                            .from_names = names,
                            .to_names = names + width};
  TRY(rules_add_link(rules, &model, &link));
  if (value_is_null(&where->value)) return SQLITE_OK;
  return read_filter(rules, from->table->table, where, &link->filter);
}

static int read_reference(void *context, const JsonMember *member) {
  static const JsonKey keys[] = {{"from"}, {"to"}, {"where", KEY_TAKES_OBJECT}, {0}};
  enum { FROM, TO, WHERE };
  RowRules *rules = context;
  Connection *connection = rules->connection;
  JsonKeyValues given = {keys};
  ReferenceEnd from = {rules}, to = {rules, .may_name_table = true};
  int rc = json_keys_read(connection, member, "each", &given);
  if (rc == SQLITE_OK &&
      (value_is_null(&given.at[FROM].value) || value_is_null(&given.at[TO].value)))
    rc = fail(connection, "each needs a \"from\" and a \"to\"");
  if (rc == SQLITE_OK)
    rc = json_visit_list(connection, &given.at[FROM], read_reference_column, &from);
  if (rc == SQLITE_OK) rc = json_visit_list(connection, &given.at[TO], read_reference_column, &to);
  if (rc == SQLITE_OK) rc = add_reference(rules, &from, &to, &given.at[WHERE]);
  index_list_clear(&from.columns);
  index_list_clear(&to.columns);
  json_keys_clear(&given);
  return rc;
}

static int refuse_unlinked(RowRules *rules, const Table *table, const TableColumn *column) {
  return fail(rules->connection, "%s has no foreign key; describe one in \"references\"",
              column ? label_of_column(rules->labels, table, column) : table->name);
}

/* Records an entry of "follow" or of "skip". The former is read first. */
static int choose_links(RowRules *rules, const Value *typed, LinkChoice choice) {
  if (typed->type == SQLITE_TEXT && strcmp(typed->bytes + strspn(typed->bytes, " "), "*") == 0) {
    if (rules->wildcard != LINK_UNDECIDED && rules->wildcard != choice) {
      return fail(rules->connection, "\"*\" is in \"follow\" too");
    }
    rules->wildcard = choice;
    return SQLITE_OK;
  }
  TableRules *table;
  const TableColumn *column;
  TRY(label_parse(rules, typed, &table, &column));
  if (column ? !column_rules(table, column)->is_linked : !table->links && choice == LINK_FOLLOW) {
    return refuse_unlinked(rules, table->table, column);
  }
  table->is_named_in_skip |= choice == LINK_SKIP;
  LinkNaming naming = column ? NAMED_BY_COLUMN : NAMED_BY_TABLE;
  for (TableLink *link = table->links; link; link = link->sibling) {
    if (naming < link->naming || (column && !label_means_link(column, link))) continue;
    if (naming == link->naming && choice != link->choice) {
      return fail(rules->connection, "%s is in \"follow\" too",
                  column ? label_of_link(rules->labels, link) : table->table->name);
    }
    link->naming = naming;
    link->choice = choice;
  }
  return SQLITE_OK;
}

static int read_follow(void *rules, const JsonMember *member) {
  return choose_links(rules, &member->value, LINK_FOLLOW);
}

static int read_skip(void *rules, const JsonMember *member) {
  return choose_links(rules, &member->value, LINK_SKIP);
}

static int read_within(void *rules, const JsonMember *member) {
  TableRules *table;
  TRY(parse_table_label(rules, &member->value, &table));
  table->is_within = true;
  return SQLITE_OK;
}

static int read_parents(void *rules, const JsonMember *member) {
  TableRules *table;
  const TableColumn *column;
  TRY(parse_column_label(rules, &member->value, &table, &column));
  if (!column_rules(table, column)->is_linked) return refuse_unlinked(rules, table->table, column);
  for (TableLink *link = table->links; link; link = link->sibling)
    link->takes_parent |= label_means_link(column, link);
  return SQLITE_OK;
}

/*
** Refuses to give VALUE to COLUMN if it cannot take it, or if the same option has named it before.
*/
static int check_assignment(RowRules *rules, const Table *table, const TableColumn *column,
                            bool is_repeated, const Value *value) {
  const char *fault = NULL;
  if (value->type == SQLITE_NULL && column->not_null) fault = "NOT NULL";
  if (is_repeated) fault = "given twice";
  if (column->generated) fault = "a generated column";
  if (!fault) return SQLITE_OK;
  return fail(rules->connection, "%s is %s", label_of_column(rules->labels, table, column), fault);
}

static int read_root_value(void *context, const JsonMember *member) {
  RowRules *rules = context;
  const Table *root = rules->root->table;
  const TableColumn *column;
  TRY(label_parse_column(rules, root, &member->key, &column));
  Value *set = &column_rules(rules->root, column)->set;
  TRY(check_assignment(rules, root, column, set->type != VALUE_ABSENT, &member->value));
  return keep_column_value(rules, member, set);
}

/* Reads a rule such as {"suffix": " copy"}. Leaves *RULE alone if OBJECT is no rule. */
static int read_rule_with_argument(RowRules *rules, const JsonMember *object, ColumnRule *rule,
                                   Value *argument) {
  static const JsonKey keys[] = {{"value"}, {"prefix"}, {"suffix"}, {0}};
  static const ColumnRule meanings[] = {COLUMN_VALUE, COLUMN_PREFIX, COLUMN_SUFFIX};
  JsonKeyValues given = {keys};
  int rc = json_keys_collect(rules->connection, object, "a rule", &given);
  int count = 0, last = 0;
  for (int i = 0; i < COUNT_OF(meanings); i++) {
    if (given.at[i].value.type == VALUE_ABSENT) continue;
    count++;
    last = i;
  }
  const JsonMember *member = &given.at[last];
  bool is_text = member->kind == JSON_SCALAR && member->value.type == SQLITE_TEXT;
  if (rc == SQLITE_OK && count == 1 && given.refused_key.type == VALUE_ABSENT &&
      (meanings[last] == COLUMN_VALUE || is_text)) {
    *rule = meanings[last];
    rc = keep_column_value(rules, member, argument);
  }
  json_keys_clear(&given);
  return rc;
}

/* Leaves *RULE alone if MEMBER is no rule. */
static int read_rule(RowRules *rules, const JsonMember *member, ColumnRule *rule, Value *argument) {
  static const char *const names[] = {"null", "default", "uuid", "next", NULL};
  static const ColumnRule meanings[] = {COLUMN_VALUE, COLUMN_DEFAULT, COLUMN_UUID, COLUMN_NEXT};
  const Value *value = &member->value;
  if (member->kind == JSON_OBJECT) return read_rule_with_argument(rules, member, rule, argument);
  int index = value->type == SQLITE_TEXT ? name_index(names, value->bytes, value->size) : -1;
  if (value_is_null(value)) index = 0;
  if (index >= 0) *rule = meanings[index];
  if (index == 0) *argument = value_null();
  return SQLITE_OK;
}

static int read_column_rule(void *context, const JsonMember *member) {
  RowRules *rules = context;
  TableRules *table;
  const TableColumn *column;
  ColumnRule rule = COLUMN_KEPT;
  Value argument = {0};
  TRY(parse_column_label(rules, &member->key, &table, &column));
  TRY(read_rule(rules, member, &rule, &argument));
  if (rule == COLUMN_KEPT) {
    ValueLabel label;
    return fail(rules->connection,
                "%s is no rule for %s; use \"default\", \"null\", \"uuid\", \"next\","
                " {\"value\": v}, {\"prefix\": \"text\"} or {\"suffix\": \"text\"}",
                value_label(&member->value, &label),
                label_of_column(rules->labels, table->table, column));
  }
  if (rule == COLUMN_NEXT && column->affinity == PREFERS_TEXT) {
    return fail(rules->connection, "\"next\" is for integers, and %s holds text",
                label_of_column(rules->labels, table->table, column));
  }
  ColumnRules *recorded = column_rules(table, column);
  TRY(check_assignment(rules, table->table, column, recorded->rule != COLUMN_KEPT, &argument));
  recorded->rule = rule;
  recorded->argument = argument;
  return SQLITE_OK;
}

int row_options_read(RowRules *rules, const Value *options) {
  /* They are read in this order. "references" is first, since the others may name its links. */
  static const JsonKey keys[] = {{"references", .each = read_reference},
                                 {"follow", .each = read_follow},
                                 {"skip", .each = read_skip},
                                 {"within", .each = read_within},
                                 {"parents", .each = read_parents},
                                 {"where", KEY_TAKES_OBJECT, read_where},
                                 {"set", KEY_TAKES_OBJECT, read_root_value},
                                 {"columns", KEY_TAKES_OBJECT, read_column_rule},
                                 {0}};
  if (value_is_null(options)) return SQLITE_OK;
  JsonMember object = json_object_argument(options);
  JsonKeyValues given = {keys};
  int rc = json_keys_read(rules->connection, &object, "options", &given);
  if (rc == SQLITE_OK) rc = json_keys_visit(rules->connection, &given, rules);
  json_keys_clear(&given);
  return rc;
}
