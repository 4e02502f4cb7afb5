/* What the target of "into" lacks, or would never get. */
#include "base/memory.h"
#include "rows/advice/advisor.h"
#include "rows/survey/triggers.h"
#include "rows/target/definitions.h"
#include "rows/target/target.h"

static int advise_lacking_columns(Advisor *advisor, const SelectedTable *table,
                                  const Table *target) {
  const Table *source = table->rules->table;
  for (const TableColumn *column = source->columns; column < source->columns + source->column_count;
       column++) {
    const ColumnRules *given = column_rules(table->rules, column);
    bool is_dropped = given->rule == COLUMN_VALUE && value_is_null(&given->argument);
    if (is_dropped || column->generated || column_is_hidden(source, column)) continue;
    if (table_column_named(target, column->name)) continue;
    const char *label = label_of_column(advisor->labels, source, column);
    const char *message = advisor_text(
        advisor,
        "%s has no column %s; add it, or do without its values: {\"columns\": {%s: \"null\"}}",
        advisor->target.schema->name, label, label_as_json(advisor->labels, label));
    TRY(advisor_note(advisor, &(Finding){{"loses", label, table->order.count, message}}));
  }
  return SQLITE_OK;
}

static int advise_lacking_table(Advisor *advisor, const SelectedTable *table) {
  const RowSchema *schema = advisor->target.schema;
  const char *name = table->rules->table->name;
  const Table *target = row_schema_table(schema, name);
  if (target) {
    TRY(row_schema_read_columns(schema, target));
    return advise_lacking_columns(advisor, table, target);
  }
  const char *message = advisor_text(
      advisor, "%s has no table %s; create it, or put it in \"skip\"", schema->name, name);
  return advisor_note(advisor, &(Finding){{"loses", name, table->order.count, message}});
}

static int advise_pools_left_out(Advisor *advisor) {
  const RowSchema *schema = advisor->survey.schema;
  const PoolNames *pools = &advisor->request->schemas->pools;
  for (const Table *table = schema->tables; table < schema->tables + schema->table_count; table++) {
    bool is_pool = false;
    if (table->kind == TABLE_VIRTUAL)
      TRY(pools->has_table(pools->context, schema->name, table->name, &is_pool));
    if (!is_pool) continue;
    const char *message = advisor_text(
        advisor,
        "%s is a pool, and %s gets neither pools nor the views and triggers that use them;"
        " see graph_export",
        table->name, advisor->target.schema->name);
    TRY(advisor_note(advisor, &(Finding){{"loses", table->name, 0, message}}));
  }
  return SQLITE_OK;
}

typedef struct UnfilledSearch {
  Advisor *advisor;
  Definitions definitions;
} UnfilledSearch;

static bool table_will_be_rebuilt(const Definitions *all, const Table *table) {
  for (const Definition *each = all->at; each != ARRAY_END(all); each++) {
    if (each->kind == DEFINES_VIRTUAL_TABLE && strcmp(each->name, table->name) == 0)
      return definition_can_be_rebuilt(all, each);
  }
  return false;
}

static int advise_unfilled_table(void *context, const TriggerWrite *write) {
  UnfilledSearch *search = context;
  Advisor *advisor = search->advisor;
  const TableRules *fired_by = advisor_rules_of(advisor, write->fired_by);
  const TableRules *written = advisor_rules_of(advisor, write->written);
  if (write->written->kind != TABLE_VIRTUAL || (written && written->is_taken)) return SQLITE_OK;
  i64 count =
      fired_by && fired_by->is_read ? selected_table(advisor->selection, fired_by)->order.count : 0;
  if (count == 0 || table_will_be_rebuilt(&search->definitions, write->written)) return SQLITE_OK;
  const char *message = advisor_text(
      advisor,
      "%s would stay empty, since %s gets the trigger %s only after its rows; to have it fire,"
      " first make the schema with a copy whose roots are {%s: []}",
      write->written->name, advisor->target.schema->name, write->trigger,
      label_as_json(advisor->labels, label_part(advisor->labels, write->fired_by->name)));
  return advisor_note(advisor, &(Finding){{"loses", write->written->name, count, message}});
}

/* The virtual tables that triggers keep, such as a search index. */
static int advise_unfilled_tables(Advisor *advisor) {
  const RowSchema *schema = advisor->survey.schema;
  UnfilledSearch search = {advisor};
  int rc = definitions_read(&search.definitions, advisor->connection, schema->name);
  if (rc == SQLITE_OK)
    rc = trigger_writes_visit(advisor->connection, schema->name, schema, advise_unfilled_table,
                              &search);
  definitions_clear(&search.definitions);
  return rc;
}

int advise_lacking(Advisor *advisor) {
  if (!advisor->rules->leaves_database) return SQLITE_OK;
  bool is_empty;
  TRY(target_is_empty(advisor->connection, advisor->target.schema->name, &is_empty));
  if (is_empty) {
    TRY(advise_pools_left_out(advisor));
    return advise_unfilled_tables(advisor);
  }
  for (const TableRules *rules = advisor->rules->root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(advisor->selection, rules);
    if (table->order.count > 0) TRY(advise_lacking_table(advisor, table));
  }
  return SQLITE_OK;
}
