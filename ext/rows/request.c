#include "rows/request.h"

#include "base/json_read.h"
#include "base/memory.h"
#include "base/name.h"
#include "rows/discover.h"
#include "rows/labels.h"
#include "rows/query.h"

/* Visits a JSON array, or takes anything else as a list of one. */
static int visit_one_or_many(RowJob *job, const JsonMember *list, JsonVisitor *visitor,
                             void *context) {
  if (list->kind != JSON_ARRAY) return visitor(context, list);
  return json_visit(job->connection, &list->value, JSON_ARRAY, "a list", visitor, context);
}

static int visit_members(RowJob *job, const JsonMember *object, JsonVisitor *visitor,
                         void *context) {
  if (object->kind != JSON_OBJECT) {
    ValueLabel label;
    return fail(job->connection, "expected a JSON object, not %s",
                value_label(&object->value, &label));
  }
  return json_visit(job->connection, &object->value, JSON_OBJECT, "an object", visitor, context);
}

/* MEMBER's value for a column, lasting as long as JOB. Arrays and objects are their JSON text. */
static int keep_column_value(RowJob *job, const JsonMember *member, Value *kept) {
  Value value = value_borrow(&member->value);
  if (member->kind == JSON_OBJECT) TRY(json_unwrap_blob(job->connection, &value));
  *kept = value;
  int rc = tuples_keep(&job->constants, kept);
  value_clear(&value);
  return rc;
}

/* An object whose keys come from a fixed list, with its members sorted into that order. */
typedef struct KnownMembers {
  RowJob *job;
  const char *const *names;
  const char *choices;
  JsonMember *members;
} KnownMembers;

static int sort_known_member(void *context, const JsonMember *member) {
  const KnownMembers *known = context;
  Connection *connection = known->job->connection;
  ValueLabel label;
  int index = name_index(known->names, member->key.bytes, member->key.size);
  if (index < 0) {
    return fail(connection, "unknown option %s; use %s", value_label(&member->key, &label),
                known->choices);
  }
  JsonMember *kept = &known->members[index];
  if (kept->value.type != VALUE_ABSENT) {
    return fail(connection, "\"%s\" is given twice", known->names[index]);
  }
  *kept = (JsonMember){.value = member->value, .kind = member->kind};
  return tuples_keep(&known->job->constants, &kept->value);
}

static int parse_table_label(RowJob *job, const Value *typed, Table **table) {
  TableColumn *column;
  TRY(label_parse(job, typed, table, &column));
  if (!column) return SQLITE_OK;
  return fail(job->connection, "name a table, not the column %s",
              label_of_column(job, *table, column));
}

static int parse_column_label(RowJob *job, const Value *typed, Table **table,
                              TableColumn **column) {
  TRY(label_parse(job, typed, table, column));
  if (*column) return SQLITE_OK;
  return fail(job->connection, "name a column, as in %s",
              label_of_column(job, *table, (*table)->columns));
}

typedef struct FilterReader {
  RowJob *job;
  Table *table;
  RowFilter *filter;
} FilterReader;

static int read_filter_value(void *context, const JsonMember *member) {
  const FilterReader *reader = context;
  FilterTerm *term = reader->filter->terms;
  Value value;
  TRY(keep_column_value(reader->job, member, &value));
  if (member->kind == JSON_ARRAY || (member->kind == JSON_OBJECT && value.type != SQLITE_BLOB)) {
    ValueLabel label;
    return fail(reader->job->connection, "%s takes a value or an array of values, not %s",
                term->column->name, value_label(&value, &label));
  }
  term->takes_null |= value_is_null(&value);
  term->end++;
  return tuples_append(&reader->job->constants, &value);
}

static int read_filter_term(void *context, const JsonMember *member) {
  FilterReader *reader = context;
  RowJob *job = reader->job;
  TableColumn *column;
  TRY(label_parse_column(job, reader->table, &member->key, &column));
  FilterTerm *term = arena_zeroed(&job->arena, 1, sizeof *term);
  if (!term) return SQLITE_NOMEM;
  *term = (FilterTerm){reader->filter->terms, column, job->constants.count, job->constants.count};
  reader->filter->terms = term;
  reader->filter->count++;
  return visit_one_or_many(job, member, read_filter_value, reader);
}

static int read_filter(RowJob *job, Table *table, const JsonMember *object, RowFilter **filter) {
  *filter = arena_zeroed(&job->arena, 1, sizeof **filter);
  if (!*filter) return SQLITE_NOMEM;
  (*filter)->table = table;
  return visit_members(job, object, read_filter_term, &(FilterReader){job, table, *filter});
}

static int read_where(void *context, const JsonMember *member) {
  RowJob *job = context;
  Table *table;
  TRY(parse_table_label(job, &member->key, &table));
  if (table->filter) return fail(job->connection, "%s is given twice", table->name);
  return read_filter(job, table, member, &table->filter);
}

/* One end of a reference: a column, several of one table, or a table for its primary key. */
typedef struct ReferenceEnd {
  RowJob *job;
  bool needs_columns;
  Table *table;
  IndexList columns;
} ReferenceEnd;

static int read_reference_column(void *context, const JsonMember *member) {
  ReferenceEnd *end = context;
  Table *table;
  TableColumn *column;
  TRY((end->needs_columns ? parse_column_label : label_parse)(end->job, &member->value, &table,
                                                              &column));
  if (end->table && end->table != table) {
    return fail(end->job->connection, "one key cannot have columns of both %s and %s",
                end->table->name, table->name);
  }
  end->table = table;
  if (column) return index_list_add(&end->columns, (int)(column - table->columns));
  for (int i = 0; i < table->key.count; i++)
    TRY(index_list_add(&end->columns, (int)(table->key.at[i] - table->columns)));
  return SQLITE_OK;
}

static int add_reference(RowJob *job, const ReferenceEnd *from, const ReferenceEnd *to,
                         const JsonMember *where) {
  int width = from->columns.count;
  if (width == 0 || width != to->columns.count) {
    return fail(job->connection, "\"from\" and \"to\" must name equally many columns");
  }
  TableLink *link;
  TRY(discover_add_link(job, from->table, to->table, width, &link));
  for (int i = 0; i < width; i++) {
    link->from_names[i] = from->table->columns[from->columns.at[i]].name;
    link->to_names[i] = to->table->columns[to->columns.at[i]].name;
  }
  TRY(discover_link_start(job, link));
  if (value_is_null(&where->value)) return SQLITE_OK;
  return read_filter(job, from->table, where, &link->filter);
}

static int read_reference(void *context, const JsonMember *member) {
  static const char *const names[] = {"from", "to", "where", NULL};
  RowJob *job = context;
  JsonMember parts[3] = {0};
  TRY(visit_members(job, member, sort_known_member,
                    &(KnownMembers){job, names, "from, to or where", parts}));
  if (value_is_null(&parts[0].value) || value_is_null(&parts[1].value)) {
    return fail(job->connection, "each needs a \"from\" and a \"to\"");
  }
  ReferenceEnd from = {job, true}, to = {job, false};
  int rc = visit_one_or_many(job, &parts[0], read_reference_column, &from);
  if (rc == SQLITE_OK) rc = visit_one_or_many(job, &parts[1], read_reference_column, &to);
  if (rc == SQLITE_OK) rc = add_reference(job, &from, &to, &parts[2]);
  index_list_clear(&from.columns);
  index_list_clear(&to.columns);
  return rc;
}

static int refuse_unlinked(RowJob *job, const Table *table, const TableColumn *column) {
  return fail(job->connection, "%s has no foreign key; describe one in \"references\"",
              column ? label_of_column(job, table, column) : table->name);
}

static int choose_links(RowJob *job, const Value *typed, LinkVerdict choice) {
  if (typed->type == SQLITE_TEXT && strcmp(typed->bytes + strspn(typed->bytes, " "), "*") == 0) {
    if (job->wildcard != LINK_OPEN && job->wildcard != choice) {
      return fail(job->connection, "\"*\" is in \"follow\" too");
    }
    job->wildcard = choice;
    return SQLITE_OK;
  }
  Table *table;
  TableColumn *column;
  TRY(label_parse(job, typed, &table, &column));
  if (column ? !column->linked : !table->links && choice == LINK_FOLLOW) {
    return refuse_unlinked(job, table, column);
  }
  table->named_in_skip |= choice == LINK_SKIP;
  LinkNaming naming = column ? NAMED_BY_COLUMN : NAMED_BY_TABLE;
  for (TableLink *link = table->links; link; link = link->sibling) {
    if (naming < link->naming || (column && !label_means_link(column, link))) continue;
    if (naming == link->naming && choice != link->choice) {
      return fail(job->connection, "%s is in \"follow\" too",
                  column ? label_of_link(job, link) : table->name);
    }
    link->naming = naming;
    link->choice = choice;
  }
  return SQLITE_OK;
}

static int read_follow(void *job, const JsonMember *member) {
  return choose_links(job, &member->value, LINK_FOLLOW);
}

static int read_skip(void *job, const JsonMember *member) {
  return choose_links(job, &member->value, LINK_SKIP);
}

static int read_within(void *job, const JsonMember *member) {
  Table *table;
  TRY(parse_table_label(job, &member->value, &table));
  table->within = true;
  return SQLITE_OK;
}

static int read_parents(void *job, const JsonMember *member) {
  Table *table;
  TableColumn *column;
  TRY(parse_column_label(job, &member->value, &table, &column));
  if (!column->linked) return refuse_unlinked(job, table, column);
  for (TableLink *link = table->links; link; link = link->sibling)
    link->copies_parent |= label_means_link(column, link);
  return SQLITE_OK;
}

/* GIVEN says that COLUMN already has what it is being given; VALUE is what it would hold. */
static int check_assignment(RowJob *job, const Table *table, const TableColumn *column, bool given,
                            const Value *value) {
  const char *fault = NULL;
  if (value->type == SQLITE_NULL && column->not_null) fault = "NOT NULL";
  if (given) fault = "given twice";
  if (column->generated) fault = "a generated column";
  if (!fault) return SQLITE_OK;
  return fail(job->connection, "%s is %s", label_of_column(job, table, column), fault);
}

static int read_set(void *context, const JsonMember *member) {
  RowJob *job = context;
  TableColumn *column;
  TRY(label_parse_column(job, job->root, &member->key, &column));
  TRY(check_assignment(job, job->root, column, column->set.type != VALUE_ABSENT, &member->value));
  job->root_is_set = true;
  return keep_column_value(job, member, &column->set);
}

typedef struct RuleReader {
  RowJob *job;
  ColumnRule rule;
  Value argument;
  int members;
} RuleReader;

static int read_rule_argument(void *context, const JsonMember *member) {
  static const char *const names[] = {"value", "prefix", "suffix", NULL};
  static const ColumnRule rules[] = {COLUMN_VALUE, COLUMN_PREFIX, COLUMN_SUFFIX};
  RuleReader *reader = context;
  int index = name_index(names, member->key.bytes, member->key.size);
  bool is_text = member->kind == JSON_SCALAR && member->value.type == SQLITE_TEXT;
  bool fits = reader->members++ == 0 && index >= 0 && (rules[index] == COLUMN_VALUE || is_text);
  reader->rule = fits ? rules[index] : COLUMN_KEPT;
  return keep_column_value(reader->job, member, &reader->argument);
}

/* Leaves COLUMN_KEPT for anything that is no rule. */
static int read_rule(RuleReader *reader, const JsonMember *member) {
  static const char *const names[] = {"null", "default", "uuid", "next", NULL};
  static const ColumnRule rules[] = {COLUMN_VALUE, COLUMN_DEFAULT, COLUMN_UUID, COLUMN_NEXT};
  const Value *value = &member->value;
  if (member->kind == JSON_OBJECT)
    return visit_members(reader->job, member, read_rule_argument, reader);
  int index = value->type == SQLITE_TEXT ? name_index(names, value->bytes, value->size) : -1;
  if (value_is_null(value)) index = 0;
  if (index >= 0) reader->rule = rules[index];
  if (index == 0) reader->argument = value_null();
  return SQLITE_OK;
}

static int read_column_rule(void *context, const JsonMember *member) {
  RowJob *job = context;
  Table *table;
  TableColumn *column;
  RuleReader reader = {job};
  TRY(parse_column_label(job, &member->key, &table, &column));
  TRY(read_rule(&reader, member));
  if (reader.rule == COLUMN_KEPT) {
    ValueLabel label;
    return fail(job->connection,
                "%s is no rule for %s; use \"default\", \"null\", \"uuid\", \"next\","
                " {\"value\": v}, {\"prefix\": \"text\"} or {\"suffix\": \"text\"}",
                value_label(&member->value, &label), label_of_column(job, table, column));
  }
  if (reader.rule == COLUMN_NEXT && column->affinity == PREFERS_TEXT) {
    return fail(job->connection, "\"next\" is for integers, and %s holds text",
                label_of_column(job, table, column));
  }
  TRY(check_assignment(job, table, column, column->rule != COLUMN_KEPT, &reader.argument));
  column->rule = reader.rule;
  column->argument = reader.argument;
  return SQLITE_OK;
}

int request_read(RowJob *job, const Value *options) {
  /* In the order in which they are read: the others may name a link that the first one adds. */
  static const char *const names[] = {"references", "follow", "skip",    "within", "parents",
                                      "where",      "set",    "columns", NULL};
  static JsonVisitor *const readers[] = {read_reference, read_follow, read_skip, read_within,
                                         read_parents,   read_where,  read_set,  read_column_rule};
  enum { LIST_OPTIONS = 5 };
  if (value_is_null(options)) return SQLITE_OK;
  JsonMember given[COUNT_OF(readers)] = {0};
  KnownMembers known = {job, names,
                        "follow, skip, where, within, parents, references, set or columns", given};
  TRY(json_visit(job->connection, options, JSON_OBJECT, "options", sort_known_member, &known));
  for (int i = 0; i < COUNT_OF(readers); i++) {
    if (value_is_null(&given[i].value)) continue;
    int rc =
        (i < LIST_OPTIONS ? visit_one_or_many : visit_members)(job, &given[i], readers[i], job);
    if (rc == SQLITE_ERROR) error_prefix(job->connection, rc, "\"%s\"", names[i]);
    TRY(rc);
  }
  return SQLITE_OK;
}
