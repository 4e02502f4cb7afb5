#include "rows/rules/options.h"

#include "base/name.h"
#include "rows/rules/readers.h"

/* An entry names a link that is not there. It is an error, unless the link may still be found. */
static int note_unlinked(RowRules *rules, TableRules *table, const TableColumn *column) {
  table->awaits_reference = true;
  if (rules->awaits_references) return SQLITE_OK;
  return fail(rules->connection, "%s has no foreign key; describe one in \"references\"",
              column ? label_of_column(rules->labels, table->table, column) : table->table->name);
}

/* Records an entry of "follow" or of "skip". The former is read first. */
static int choose_links(RowRules *rules, const Value *typed, LinkChoice choice) {
  if (label_is_wildcard(typed)) {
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
    return note_unlinked(rules, table, column);
  }
  table->is_named_in_follow |= choice == LINK_FOLLOW;
  table->is_named_in_skip |= choice == LINK_SKIP;
  table->is_skipped_whole |= choice == LINK_SKIP && !column;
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
  TRY(label_parse_table(rules, &member->value, &table));
  table->is_within = true;
  return SQLITE_OK;
}

static int read_seeded(void *rules, const JsonMember *member) {
  TableRules *table;
  TRY(label_parse_table(rules, &member->value, &table));
  table->is_seeded = true;
  return table->links ? SQLITE_OK : note_unlinked(rules, table, NULL);
}

/* Records an entry of "parts" or of "parents". */
static int take_link_parents(RowRules *rules, const Value *typed, bool as_parts) {
  TableRules *table;
  const TableColumn *column;
  TRY(label_parse_table_column(rules, typed, &table, &column));
  if (!column_rules(table, column)->is_linked) return note_unlinked(rules, table, column);
  for (TableLink *link = table->links; link; link = link->sibling) {
    if (!label_means_link(column, link)) continue;
    link->takes_parent |= as_parts || !rules->is_removal;
    link->takes_part |= as_parts;
  }
  return SQLITE_OK;
}

static int read_parents(void *rules, const JsonMember *member) {
  return take_link_parents(rules, &member->value, false);
}

static int read_parts(void *rules, const JsonMember *member) {
  return take_link_parents(rules, &member->value, true);
}

/*
** They are read in this order. "references" is early, since the others may name its links. The last
** few say only how copies are written.
*/
enum { OPTION_INTO, OPTION_KEYS, OPTION_REMOVE, OPTION_PRUNE };
enum { OPTIONS_FOR_WRITING = 4 };
static const JsonKey row_option_keys[] = {{"into", KEY_TAKES_TEXT},
                                          {"keys", KEY_TAKES_TEXT},
                                          {"remove", KEY_TAKES_BOOLEAN},
                                          {"prune", KEY_TAKES_BOOLEAN},
                                          {"references", .each = option_read_reference},
                                          {"follow", .each = read_follow},
                                          {"skip", .each = read_skip},
                                          {"within", .each = read_within},
                                          {"parents", .each = read_parents},
                                          {"parts", .each = read_parts},
                                          {"where", KEY_TAKES_OBJECT, option_read_where},
                                          {"map", KEY_TAKES_OBJECT, option_read_map},
                                          {"match", KEY_TAKES_OBJECT, option_read_match},
                                          {"seeded", .each = read_seeded},
                                          {"set", KEY_TAKES_OBJECT, option_read_set},
                                          {"columns", KEY_TAKES_OBJECT, option_read_column_rule},
                                          {0}};

int row_options_open(Connection *connection, const Value *text, RowOptions *options) {
  *options = (RowOptions){{row_option_keys}};
  if (value_is_null(text)) return SQLITE_OK;
  JsonMember object = json_object_argument(text);
  TRY(json_keys_read(connection, &object, "options", &options->given));
  const JsonMember *given = options->given.at;
  if (!value_is_null(&given[OPTION_INTO].value)) options->into = &given[OPTION_INTO].value;
  options->removes =
      !value_is_null(&given[OPTION_REMOVE].value) && given[OPTION_REMOVE].value.integer;
  return SQLITE_OK;
}

void row_options_clear(RowOptions *options) {
  if (options->given.keys) json_keys_clear(&options->given);
}

static int read_keys_option(RowRules *rules, const Value *typed) {
  static const char *const choices[] = {"new", "same", NULL};
  int choice = value_is_null(typed) ? 0 : name_index(choices, typed->bytes, typed->size);
  rules->keeps_keys = choice == 1;
  ValueLabel label;
  if (choice >= 0) return SQLITE_OK;
  return fail(rules->connection, "\"keys\" must be \"new\" or \"same\", not %s",
              value_label(typed, &label));
}

int row_options_read(RowRules *rules, const RowOptions *options) {
  const JsonMember *given = options->given.at;
  if (!value_is_null(&given[OPTION_PRUNE].value)) rules->prunes = given[OPTION_PRUNE].value.integer;
  TRY(read_keys_option(rules, &given[OPTION_KEYS].value));
  JsonKeyValues wanted = options->given; /* a view */
  for (int i = 1; rules->is_removal && i <= OPTIONS_FOR_WRITING; i++)
    wanted.at[COUNT_OF(row_option_keys) - 1 - i].value = value_null();
  return json_keys_visit(rules->connection, &wanted, rules);
}
