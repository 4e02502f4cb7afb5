#include "rows/rules/column_rules.h"

#include "base/name.h"
#include "rows/rules/readers.h"

/* An entry of "columns" for "*.column". It is read anew for each table that it applies to. */
typedef struct WildcardRule {
  struct WildcardRule *next;
  Value column; /* as it was typed */
  JsonMember rule;
  bool has_column; /* some table is known to have that column */
} WildcardRule;

/*
** Refuses to give VALUE to COLUMN if it cannot take it, or if the same option has named it before.
** Another database has its own say about NULL.
*/
static int check_assignment(RowRules *rules, const Table *table, const TableColumn *column,
                            bool is_repeated, const Value *value) {
  const char *fault = NULL;
  if (value->type == SQLITE_NULL && column->not_null && !rules->leaves_database) fault = "NOT NULL";
  if (is_repeated) fault = "given twice";
  if (column->generated && !rules->leaves_database) fault = "a generated column";
  if (!fault) return SQLITE_OK;
  return fail(rules->connection, "%s is %s", label_of_column(rules->labels, table, column), fault);
}

int option_read_set(void *context, const JsonMember *member) {
  RowRules *rules = context;
  if (!rules->root) return SQLITE_OK;
  for (const RootRows *roots = rules->roots; roots; roots = roots->next) {
    if (roots->table == rules->root) continue;
    return fail(rules->connection,
                "the roots are of both %s and %s, and it takes roots of one table; use \"columns\"",
                rules->root->table->name, roots->table->table->name);
  }
  const Table *root = rules->root->table;
  const TableColumn *column;
  TRY(label_parse_column(rules, root, &member->key, &column));
  Value *set = &column_rules(rules->root, column)->set;
  TRY(check_assignment(rules, root, column, set->type != VALUE_ABSENT, &member->value));
  return option_keep_value(rules, member, set);
}

static int read_rule_argument(RowRules *rules, const Table *table, const JsonMember *member,
                              ColumnRules *read) {
  if (read->rule == COLUMN_NEXT) return label_parse_columns(rules, table, member, &read->scope);
  if (read->rule != COLUMN_SQL) return option_keep_value(rules, member, &read->argument);
  const char *sql;
  TRY(option_read_sql(rules, table, &member->value, &sql));
  read->argument = value_text(sql);
  return SQLITE_OK;
}

static int read_rule_object(RowRules *rules, const Table *table, const JsonMember *object,
                            ColumnRules *read) {
  static const JsonKey keys[] = {{"value"}, {"prefix"}, {"suffix"}, {"sql"}, {"next"}, {0}};
  static const ColumnRule meanings[] = {COLUMN_VALUE, COLUMN_PREFIX, COLUMN_SUFFIX, COLUMN_SQL,
                                        COLUMN_NEXT};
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
  bool fits = is_text || meanings[last] == COLUMN_VALUE ||
              (meanings[last] == COLUMN_NEXT && member->kind == JSON_ARRAY);
  if (rc == SQLITE_OK && count == 1 && given.refused_key.type == VALUE_ABSENT && fits) {
    read->rule = meanings[last];
    rc = read_rule_argument(rules, table, member, read);
  }
  json_keys_clear(&given);
  return rc;
}

/* Leaves READ alone if MEMBER is no rule. */
static int read_rule(RowRules *rules, const Table *table, const JsonMember *member,
                     ColumnRules *read) {
  static const char *const names[] = {"null", "default", "uuid", "next", "random", NULL};
  static const ColumnRule meanings[] = {COLUMN_VALUE, COLUMN_DEFAULT, COLUMN_UUID, COLUMN_NEXT,
                                        COLUMN_RANDOM};
  const Value *value = &member->value;
  if (member->kind == JSON_OBJECT) return read_rule_object(rules, table, member, read);
  int index = value->type == SQLITE_TEXT ? name_index(names, value->bytes, value->size) : -1;
  if (value_is_null(value)) index = 0;
  if (index >= 0) read->rule = meanings[index];
  if (index == 0) read->argument = value_null();
  return SQLITE_OK;
}

static int give_column_rule(RowRules *rules, TableRules *table, const TableColumn *column,
                            const JsonMember *member) {
  ColumnRules read = {0};
  TRY(read_rule(rules, table->table, member, &read));
  if (read.rule == COLUMN_KEPT) {
    ValueLabel label;
    return fail(rules->connection,
                "%s is no rule for %s; use \"default\", \"null\", \"uuid\", \"random\", \"next\","
                " {\"next\": [columns]}, {\"value\": v}, {\"prefix\": \"text\"},"
                " {\"suffix\": \"text\"} or {\"sql\": \"expression\"}",
                value_label(&member->value, &label),
                label_of_column(rules->labels, table->table, column));
  }
  if (read.rule == COLUMN_NEXT && column->affinity == PREFERS_TEXT) {
    return fail(rules->connection, "\"next\" is for integers, and %s holds text",
                label_of_column(rules->labels, table->table, column));
  }
  if (column_position(&read.scope, column) >= 0) {
    return fail(rules->connection, "\"next\" for %s must name other columns than itself",
                label_of_column(rules->labels, table->table, column));
  }
  ColumnRules *recorded = column_rules(table, column);
  TRY(check_assignment(rules, table->table, column, recorded->rule != COLUMN_KEPT, &read.argument));
  recorded->rule = read.rule;
  recorded->argument = read.argument;
  recorded->scope = read.scope;
  return SQLITE_OK;
}

/* NAME is what follows the "*." of MEMBER's key. */
static int add_wildcard_rule(RowRules *rules, const JsonMember *member, const char *name) {
  WildcardRule **place = &rules->wildcard_rules;
  for (; *place; place = &(*place)->next) {
    if (sqlite3_stricmp((*place)->column.bytes, name) == 0)
      return fail(rules->connection, "*.%s is given twice", name);
  }
  WildcardRule *added = *place = arena_zeroed(&rules->arena, 1, sizeof **place);
  if (!added) return SQLITE_NOMEM;
  *added = (WildcardRule){NULL, value_text(name), {.value = member->value, .kind = member->kind}};
  TRY(tuples_keep(&rules->values, &added->column));
  return tuples_keep(&rules->values, &added->rule.value);
}

int option_read_column_rule(void *context, const JsonMember *member) {
  RowRules *rules = context;
  const char *dot = strchr(member->key.bytes, '.');
  Value before_dot = member->key;
  before_dot.size = dot ? (int)(dot - member->key.bytes) : 0;
  if (dot && label_is_wildcard(&before_dot)) return add_wildcard_rule(rules, member, dot + 1);
  TableRules *table;
  const TableColumn *column;
  TRY(label_parse_table_column(rules, &member->key, &table, &column));
  return give_column_rule(rules, table, column, member);
}

/* In another database, a key that is also a link must go on pointing at its parent's copy. */
static bool column_is_remapped(const RowRules *rules, const TableRules *table,
                               const TableColumn *column) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (!link->parent || column_position(&link->from, column) < 0) continue;
    if (link->parent->is_taken || link->parent->map.count > 0) return true;
    if (rules->leaves_database && column->in_key) return true;
  }
  return false;
}

static const TableColumn *wildcard_column(const WildcardRule *wildcard, const Table *table) {
  return label_find_column(table, wildcard->column.bytes, wildcard->column.size);
}

int wildcard_rules_apply(RowRules *rules, TableRules *table) {
  for (WildcardRule *wildcard = rules->wildcard_rules; wildcard; wildcard = wildcard->next) {
    const TableColumn *column = wildcard_column(wildcard, table->table);
    wildcard->has_column |= column != NULL;
    if (!column || column->generated || column_rules(table, column)->rule != COLUMN_KEPT) continue;
    if (column_is_remapped(rules, table, column)) continue;
    int rc = give_column_rule(rules, table, column, &wildcard->rule);
    if (rc == SQLITE_ERROR)
      error_prefix(rules->connection, rc, "\"columns\": *.%s", wildcard->column.bytes);
    TRY(rc);
  }
  return SQLITE_OK;
}

int wildcard_rules_check(RowRules *rules) {
  const RowSchema *schema = rules->schema;
  for (WildcardRule *wildcard = rules->wildcard_rules; wildcard; wildcard = wildcard->next) {
    for (int i = 0; !wildcard->has_column && i < schema->table_count; i++) {
      if (schema->tables[i].kind != TABLE_ORDINARY) continue;
      TRY(row_schema_read_columns(schema, &schema->tables[i]));
      wildcard->has_column = wildcard_column(wildcard, &schema->tables[i]) != NULL;
    }
    ValueLabel label;
    if (!wildcard->has_column) {
      return fail(rules->connection, "\"columns\": no table has a column %s",
                  value_label(&wildcard->column, &label));
    }
  }
  return SQLITE_OK;
}

/* Whether links lead from COLUMN of TABLE to END, the last of them by that column alone. */
static bool column_leads_to(const TableRules *table, const TableColumn *column,
                            const TableColumn *end, int links_left) {
  for (const TableLink *link = table->links; link && links_left > 0; link = link->sibling) {
    int position = column_position(&link->from, column);
    if (position < 0 || !link_is_resolved(link) || link->embedding) continue;
    const TableColumn *to = link->to.at[position];
    if (to == end ? link->width == 1 : column_leads_to(link->parent, to, end, links_left - 1))
      return true;
  }
  return false;
}

bool column_is_inherited(const TableRules *table, const TableColumn *column) {
  enum { MOST_LINKS_BACK = 4 };
  if (!column_rules(table, column)->is_linked) return false;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    int position = column_position(&link->from, column);
    if (position < 0) continue;
    if (link->width == 1 || !link_is_resolved(link) ||
        !column_leads_to(link->parent, link->to.at[position], column, MOST_LINKS_BACK))
      return true;
  }
  return false;
}

/* "random" gives both ends of a link equal values, so the copy still points at its parent's. */
bool link_is_replaced(const TableLink *link, bool in_root) {
  for (int i = 0; i < link->width; i++) {
    const ColumnRules *column = column_rules(link->child, link->from.at[i]);
    if (column->rule != COLUMN_KEPT && column->rule != COLUMN_RANDOM) return true;
    if (in_root && column->set.type != VALUE_ABSENT) return true;
  }
  return false;
}
