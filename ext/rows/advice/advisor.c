#include "rows/advice/advisor.h"

#include "base/memory.h"
#include "rows/advice/sheet.h"
#include "rows/rules/ownership.h"
#include "rows/select/link_counts.h"

typedef int AdviceCheck(Advisor *advisor);

/* These need only the rules. */
static AdviceCheck *const checks_of_rules[] = {advise_references, advise_delegated_parts,
                                               advise_following, advise_skipping, NULL};

/* Those that change which rows are taken come before those that look at the rows' values. */
static AdviceCheck *const checks_of_rows[] = {advise_one_to_one_parts,
                                              advise_parts_for_parents,
                                              advise_shared,
                                              advise_gains,
                                              advise_excluded,
                                              advise_outside,
                                              advise_seeded,
                                              advise_collisions,
                                              advise_repeats,
                                              advise_loses,
                                              advise_lacking,
                                              advise_unplaced_ids,
                                              NULL};

const char *advisor_text(Advisor *advisor, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_own(&advisor->labels->arena, sqlite3_vmprintf(format, arguments));
  va_end(arguments);
  return text ? text : "";
}

const char *advisor_list_option(Advisor *advisor, const char *option, const char *label) {
  return advisor_text(advisor, "\"%s\": [%s]", option, label_as_json(advisor->labels, label));
}

TableRules *advisor_rules_of(const Advisor *advisor, const Table *table) {
  TableRules *rules = advisor->rules->tables;
  while (rules && rules->table != table)
    rules = rules->next;
  return rules;
}

bool advisor_has_ruled(const Advisor *advisor, const TableColumn *column) {
  for (int i = 0; i < advisor->findings.count; i++) {
    const Finding *finding = &advisor->findings.at[i];
    if (finding->column == column && finding->advice.options) return true;
  }
  return false;
}

bool advisor_may_rule(const Advisor *advisor, const TableRules *table, const TableColumn *column) {
  const ColumnRules *given = column_rules(table, column);
  return given->rule == COLUMN_KEPT && given->set.type == VALUE_ABSENT && !given->is_linked &&
         !column->generated && !column->in_key && !advisor_has_ruled(advisor, column);
}

/* The failure, if any, that left a piece of this round's text empty. */
static int advisor_text_status(const Advisor *advisor) {
  const Labels *labels = advisor->labels;
  return labels->json_failure ? labels->json_failure : arena_status(&labels->arena);
}

int advisor_note(Advisor *advisor, const Finding *finding) {
  const char *options = finding->advice.options;
  TRY(advisor_text_status(advisor));
  for (int i = 0; options && i < advisor->findings.count; i++) {
    const char *earlier = advisor->findings.at[i].advice.options;
    if (earlier && strstr(earlier, options)) return SQLITE_OK;
  }
  TRY(ARRAY_RESERVE(&advisor->findings));
  advisor->findings.at[advisor->findings.count++] = *finding;
  advisor->is_outdated |= options && !finding->column;
  return SQLITE_OK;
}

/* Gives *JSON the object that has the members OPTIONS. */
static int options_as_object(Advisor *advisor, const char *options, Value *json) {
  *json = value_text(advisor_text(advisor, "{%s}", options));
  return arena_status(&advisor->labels->arena);
}

/* The user's options, and then those of each finding so far. */
static int write_advised_options(Advisor *advisor, Value *json) {
  OptionSheet sheet = {advisor->connection};
  Value more = value_text("{\"prune\": true}");
  int rc = sheet_add(&sheet, advisor->request->options);
  if (rc == SQLITE_OK) rc = sheet_add(&sheet, &more);
  for (int i = 0; i < advisor->findings.count && rc == SQLITE_OK; i++) {
    const char *options = advisor->findings.at[i].advice.options;
    if (options) rc = options_as_object(advisor, options, &more);
    if (options && rc == SQLITE_OK) rc = sheet_add(&sheet, &more);
  }
  if (rc == SQLITE_OK) rc = sheet_write(&sheet, json);
  sheet_clear(&sheet);
  return rc;
}

static void forget_unsettled_findings(Advisor *advisor) {
  int kept = 0;
  for (int i = 0; i < advisor->findings.count; i++) {
    if (advisor->findings.at[i].advice.options)
      advisor->findings.at[kept++] = advisor->findings.at[i];
  }
  advisor->findings.count = kept;
}

static int run_checks(Advisor *advisor, AdviceCheck *const *checks) {
  for (; *checks && !advisor->is_outdated; checks++)
    TRY((*checks)(advisor));
  return advisor_text_status(advisor);
}

/* Counts the rows that are taken and have FINDING's key, and those that it leaves behind. */
static int count_rows_of_key(Advisor *advisor, Finding *finding) {
  TableLink *link = advisor_link_of(advisor, finding->key);
  i64 *count = &finding->advice.count, left = 0;
  if (!link) return SQLITE_OK;
  if (link->child->is_read) TRY(count_holding_key(advisor->selection, link, count));
  if (link->is_followed) *count = count_pointing_inside(advisor->selection, link);
  if (!link->parent->is_owned || link->is_followed || link->takes_parent) return SQLITE_OK;
  TRY(count_left_behind(advisor->selection, advisor->rules, link, &left));
  *count = finding->skips_key ? left : *count + left;
  return SQLITE_OK;
}

static int run_round(Advisor *advisor) {
  TRY(run_checks(advisor, checks_of_rules));
  if (advisor->is_outdated) return SQLITE_OK;
  TRY(collisions_mark_columns(advisor));
  TRY(row_job_select(&advisor->job, READ_LINKS));
  return run_checks(advisor, checks_of_rows);
}

static int begin_first_round(Advisor *advisor) {
  RowJob *job = &advisor->job;
  if (advisor->rules->leaves_database)
    TRY(row_database_open(&advisor->target, advisor->request->schemas, job->into));
  TRY(survey_start(&advisor->survey, advisor->connection, job->source.schema));
  TRY(references_note_given(advisor));
  TRY(survey_find_keys(&advisor->survey));
  /* If the user's options name a key that was not found either, the next round refuses them. */
  job->awaits_references = false;
  for (const TableRules *table = advisor->rules->tables; table; table = table->next)
    advisor->is_outdated |= table->awaits_reference;
  return advisor->is_outdated ? advise_references(advisor) : SQLITE_OK;
}

static int begin_next_round(Advisor *advisor) {
  Value options = {0};
  advisor->is_outdated = false;
  forget_unsettled_findings(advisor);
  TRY(write_advised_options(advisor, &options));
  if (!arena_own(&advisor->labels->arena, (char *)options.bytes)) return SQLITE_NOMEM;
  options.owned = false;
  return row_job_decide_again(&advisor->job, &options);
}

/* The rounds end, since each but the last adds an option, and no option is offered twice. */
static int advisor_run(Advisor *advisor, const RowRequest *request) {
  RowJob *job = &advisor->job;
  *advisor = (Advisor){request->schemas->connection, request, .rules = &job->rules,
                       .selection = &job->selection, .labels = &job->labels};
  TRY(row_job_start(job, request));
  job->awaits_references = true;
  TRY(row_job_decide(job));
  if (!job->rules.root) return SQLITE_OK;
  TRY(begin_first_round(advisor));
  TRY(run_round(advisor));
  while (advisor->is_outdated) {
    TRY(begin_next_round(advisor));
    TRY(run_round(advisor));
  }
  return SQLITE_OK;
}

static int advisor_end(Advisor *advisor, int rc) {
  survey_clear(&advisor->survey);
  row_database_close(&advisor->target);
  rc = row_job_end(&advisor->job, rc);
  sqlite3_free(advisor->findings.at);
  return rc;
}

static int report_finding(Advisor *advisor, Finding *finding, RowAdviceVisitor *visitor,
                          void *context) {
  if (finding->key) TRY(count_rows_of_key(advisor, finding));
  RowAdvice advice = finding->advice;
  Value object = {0};
  if (advice.options) TRY(options_as_object(advisor, advice.options, &object));
  advice.options = object.bytes;
  return visitor(context, &advice);
}

int row_advice(const RowRequest *request, RowAdviceVisitor *visitor, void *context) {
  Advisor advisor;
  int rc = advisor_run(&advisor, request);
  for (int i = 0; i < advisor.findings.count && rc == SQLITE_OK; i++)
    rc = report_finding(&advisor, &advisor.findings.at[i], visitor, context);
  return advisor_end(&advisor, rc);
}

int row_suggest(const RowRequest *request, Value *options) {
  Advisor advisor;
  int rc = advisor_run(&advisor, request);
  if (rc == SQLITE_OK) rc = write_advised_options(&advisor, options);
  return advisor_end(&advisor, rc);
}
