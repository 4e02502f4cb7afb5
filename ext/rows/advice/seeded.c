/* What the triggers of a copied table would do for the copies, and the copy would then do again. */
#include "rows/advice/advisor.h"
#include "rows/survey/triggers.h"

static bool table_refers_to_taken(const TableRules *child, const TableRules *parent) {
  for (const TableLink *link = child->links; link; link = link->sibling) {
    if (link->parent == parent && !link->embedding) return true;
  }
  return false;
}

static int offer_seeded(Advisor *advisor, const TriggerWrite *write, const TableRules *written) {
  Remedy remedy = remedy_for_seeded(advisor->rules, written);
  const char *message = advisor_text(
      advisor, "the trigger %s gives each new row of %s rows of %s, which the copy fills too; %s",
      write->trigger, write->fired_by->name, write->written->name, remedy.advice);
  return advisor_note(advisor, &(Finding){{"seeded", write->written->name,
                                           selected_table(advisor->selection, written)->order.count,
                                           message, remedy.options}});
}

static int offer_fresh_count(Advisor *advisor, const TriggerWrite *write,
                             const TableRules *written) {
  const TableColumn *column = table_column_named(written->table, write->counted);
  if (!column || column->generated || column->in_key) return SQLITE_OK;
  const ColumnRules *given = column_rules(written, column);
  Words name = words_of(column->name);
  if (given->rule != COLUMN_KEPT || given->set.type != VALUE_ABSENT || given->is_linked ||
      words_include(&name, "version revision seq sequence next last")) {
    return SQLITE_OK;
  }
  const char *label = label_of_column(advisor->labels, written->table, column);
  const char *options = advisor_text(advisor, "\"columns\": {%s: {\"value\": 0}}",
                                     label_as_json(advisor->labels, label));
  const char *message = advisor_text(
      advisor, "the trigger %s adds to %s for each new row of %s, so the copies would count twice",
      write->trigger, label, write->fired_by->name);
  /* Only a count is known to start at 0. A balance may have started anywhere. */
  bool is_count =
      words_include(&name, "count num n nb number total sum") || words_are_plural(&name);
  i64 rows = selected_table(advisor->selection, written)->order.count;
  return advisor_note(
      advisor,
      &(Finding){{"seeded", label, rows, message, is_count ? options : NULL}, .column = column});
}

/* In another database, a table may get rows only because others point at them. */
static bool table_gets_copies(const Advisor *advisor, const TableRules *table) {
  if (!table || !table->is_read) return false;
  return table->is_taken || selected_table(advisor->selection, table)->order.count > 0;
}

static int examine_trigger_write(void *context, const TriggerWrite *write) {
  Advisor *advisor = context;
  const TableRules *fired_by = advisor_rules_of(advisor, write->fired_by);
  const TableRules *written = advisor_rules_of(advisor, write->written);
  if (!table_gets_copies(advisor, fired_by) || !table_gets_copies(advisor, written))
    return SQLITE_OK;
  if (write->counted) {
    bool counts_children = fired_by != written && table_refers_to_taken(fired_by, written);
    return counts_children ? offer_fresh_count(advisor, write, written) : SQLITE_OK;
  }
  if (written->is_seeded || written == fired_by || written->table->kind != TABLE_ORDINARY)
    return SQLITE_OK;
  return table_refers_to_taken(written, fired_by) ? offer_seeded(advisor, write, written)
                                                  : SQLITE_OK;
}

int advise_seeded(Advisor *advisor) {
  const RowSchema *target = advisor_target(advisor);
  if (!target) return SQLITE_OK;
  return trigger_writes_visit(advisor->connection, target->name, advisor->survey.schema,
                              examine_trigger_write, advisor);
}
