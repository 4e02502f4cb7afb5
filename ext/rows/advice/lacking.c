/* What the target of "into" lacks, or would never get. */
#include "rows/advice/advisor.h"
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
  const PoolStorage *pools = &advisor->request->schemas->pools;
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

int advise_lacking(Advisor *advisor) {
  if (!advisor->rules->leaves_database) return SQLITE_OK;
  bool is_empty;
  TRY(target_is_empty(advisor->connection, advisor->target.schema->name, &is_empty));
  if (is_empty) return advise_pools_left_out(advisor);
  for (const TableRules *rules = advisor->rules->root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(advisor->selection, rules);
    if (table->order.count > 0) TRY(advise_lacking_table(advisor, table));
  }
  return SQLITE_OK;
}
